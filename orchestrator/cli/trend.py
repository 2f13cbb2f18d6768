"""`trend`: the runs and checks of one name, by date."""

from typing import TYPE_CHECKING

from orchestrator.app.session import database
from orchestrator.cli.options import Dataset, Model, Name, Strategy
from orchestrator.cli.output import JsonFlag, print_json, say

if TYPE_CHECKING:
    from orchestrator.store.database import Connection


def trend(
    name: Name, model: Model = None, dataset: Dataset = None, strategy: Strategy = None, as_json: JsonFlag = False
) -> None:
    """Print the fresh runs and checks of a sweep by date, and where a change began."""
    from orchestrator.analysis import trends
    from orchestrator.analysis.results import Filter, Results, snapshot
    from orchestrator.cli.sections import print_in_full
    from orchestrator.reporting.outline import asked_for
    from orchestrator.reporting.section import Subject

    with database() as db:
        latest = trends.latest_of(db, name)
        trends.record_trend(db, latest)
        with snapshot(db):
            # The filter may name a model that only an earlier run or a check has.
            subject = Subject([Results(db, latest, Filter(model, dataset, strategy), checked=False)])
            if as_json:
                runs = [point.as_json() for point in trends.trend(subject.results)]
                print_json({"name": trends.followed_name(db, latest), "runs": runs})
            elif not print_in_full(subject, asked_for(subject, "trend")):
                say(f"No run or check of '{name}' has such results.")


def print_changes(db: "Connection", name: str) -> None:
    """Say what has changed, at the end of a run that has others before it."""
    from orchestrator.analysis.trends import has_trend
    from orchestrator.app.results import read_subject, sentences_of

    if has_trend(db, name):
        with read_subject(db, [name]) as subject:
            said = sentences_of(subject, "trend")
        print()
        say(" ".join([*said, f"See `orchestrator trend {name}`."]))
