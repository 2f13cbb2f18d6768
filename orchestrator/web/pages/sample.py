"""One sample of a sweep: its story, its family, every reply side by side, and its corrections."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from nicegui import ui
from starlette.datastructures import QueryParams

from orchestrator.analysis import rows
from orchestrator.analysis.diagnosing import Case
from orchestrator.analysis.exploring import replies_to
from orchestrator.analysis.jobs import JobPage, JobRow
from orchestrator.analysis.results import Filter
from orchestrator.app.results import read_results
from orchestrator.files.documents import Document, validated
from orchestrator.store import corrections
from orchestrator.store.database import Connection
from orchestrator.units import grouped
from orchestrator.web.addresses import url
from orchestrator.web.pages import reply_view
from orchestrator.web.pages.explorer import PAGE_SAMPLES, chosen_in, read_grid, sample_address
from orchestrator.web.pages.loading import Panel, act, site
from orchestrator.web.pages.samples import VERDICT_TONES
from orchestrator.web.pages.widgets import FIELD, Text, box, button, folded, heading, notice, parse_int, passage, tag

_DONE = {"score": "Overruled", "label": "Label corrected", "exclude": "Excluded from every figure"}


@dataclass(frozen=True)
class _Sample:
    replies: JobPage
    corrections: list[rows.Correction]


class SamplePage:
    def __init__(self, name: str, query: QueryParams) -> None:
        self._name, self._chosen, self._place = name, chosen_in(query), parse_int(query.get("at"))
        self._key = {"dataset": query.get("in") or query.get("dataset", ""), "sample_id": query.get("id", "")}
        with box("line sample"):
            page = (self._place or 0) // PAGE_SAMPLES + 1
            back = url("results", name, "explore", **self._chosen, page=page if page > 1 else None)
            button("Back to the grid", back, "arrow_back", "quiet").props("rel=up")
            ui.space()
            if self._place is not None:
                Panel("line").load(
                    partial(site().using, self._neighbours, self._place), self._draw_neighbours, wait=None
                )
        self._panel = Panel("stack loose")
        self._load()

    def _load(self, _: object = None) -> None:
        self._panel.load(partial(site().using, self._read), self._draw)

    def _read(self, db: Connection) -> _Sample:
        with read_results(db, self._name, Filter(self._chosen["model"], None, self._chosen["strategy"])) as results:
            made = [row for row in results.corrections() if (row.dataset, row.sample_id) == tuple(self._key.values())]
            return _Sample(replies_to(results, **self._key), made)

    def _neighbours(self, db: Connection, place: int) -> dict[str, str]:
        """A correction can take this sample out of the filter, and the next one then has its place."""
        first = max(place - 1, 0)
        found = dict(enumerate(read_grid(db, self._name, self._chosen, first, 3).rows, first))
        is_still_there = place in found and (found[place].dataset, found[place].sample_id) == tuple(self._key.values())
        places = {"prev": place - 1, "next": place + is_still_there}
        return {
            way: sample_address(self._name, self._chosen, found[at], at) for way, at in places.items() if at in found
        }

    def _draw_neighbours(self, addresses: dict[str, str]) -> None:
        for way, label in (("prev", "Previous (k)"), ("next", "Next (j)")):
            if way in addresses:
                button(label, addresses[way]).props(f"rel={way}")

    def _draw(self, found: _Sample) -> None:
        row, case = found.replies.rows[0], found.replies.cases[0]
        place = [row["dataset"], row["k"] is not None and f"k = {row['k']}", *map("=".join, row["facets"].items())]
        with box("card"):
            with heading(row["sample_id"], " · ".join(part for part in place if isinstance(part, str)), "h2"):
                button(
                    "Correct the label",
                    partial(self._ask, "Correct the label", {"action": "label"}, row["expected"]),
                    "edit",
                )
                if not row["excluded"]:
                    button("Exclude", partial(self._ask, "Exclude this sample", {"action": "exclude"}), "block")
            passage("Story", reply_view.cut(row["story"] or None), "prose long")
            passage("Question", reply_view.cut(row["question"]), "prose text-weight-medium")
            with box("line"):
                Text(f"Label: {row['expected']}", "prose text-weight-medium")
                if row["verdict"] != "unchecked":
                    tag(row["verdict"], VERDICT_TONES.get(row["verdict"], ""))
            passage("The solver, on the data set's own label", reply_view.cut(row["proof"]), "prose small long")
            self._draw_corrections([each for each in found.corrections if each.action != "score"])
            reply_view.family(case)
        by_series = grouped(found.replies.rows, lambda job: (job["model"], job["strategy"]))
        with box("replies"):
            for (model, strategy), jobs in by_series.items():
                with box("card reply"):
                    Text(f"{model}, {strategy}", tag="h3")
                    self._draw_reply(jobs[0], case, found.corrections)
                    for job in jobs[1:]:
                        with folded(f"Repeat {job['repeat']}: {job['extracted'] or job['outcome'] or job['state']}"):
                            self._draw_reply(job, case, found.corrections)
        if found.replies.total > len(found.replies.rows):
            notice(f"{len(found.replies.rows):,} of {found.replies.total:,} replies are shown. See Samples for all.")

    def _draw_reply(self, job: JobRow, case: Case, made: list[rows.Correction]) -> None:
        which = {"model": job["model"], "strategy": job["strategy"], "repeat": job["repeat"]}
        own = [each for each in made if (each.model, each.strategy, each.repeat) == tuple(which.values())]
        with box("line"):
            reply_view.outcome_tag(job)
            ui.space()
            if job["state"] == "done" and not own:
                verb = "Mark wrong" if job["correct"] else "Mark right"
                overruled = {"action": "score", "correct": not job["correct"], **which}
                button(verb, partial(self._ask, verb, overruled), look="quiet")
        self._draw_corrections(own)
        reply_view.trouble(job)
        reply_view.reply(job, case, reply_view.false_step_of(job, case))
        with folded("Prompt and measurements"):
            passage("Prompt", reply_view.cut(job["prompt"]), "code from-end")
            reply_view.measurements(job)

    def _draw_corrections(self, made: list[rows.Correction]) -> None:
        for each in made:
            change = f", from {each.original} to {each.value}" if each.value else ""
            with box("line inset"):
                Text(f"{_DONE[each.action]}{change}: {each.note}", "prose fill")
                undoing = partial(site().using, corrections.undo, self._name, each.id)
                button("Undo", partial(act, undoing, self._load), "undo", "quiet")

    def _ask(self, title: str, fields: dict[str, Any], label: str | None = None) -> None:
        def work() -> int:
            typed = {"note": note.value or " ", **({"label": entry.value or " "} if entry else {})}
            wanted = validated(corrections.NewCorrection, Document({**self._key, **fields, **typed}, ""))
            return site().using(corrections.correct, self._name, wanted)

        def done(_: int) -> None:
            dialog.close()
            self._load()

        with ui.context.client.content, ui.dialog(value=True) as dialog, box("card dialog"):
            Text(title, tag="h2")
            Text(
                "A correction holds for this sweep alone. The original is kept, and the results mention it.",
                "muted",
                "p",
            )
            entry = None if label is None else ui.input("Label", value=label).props(f"{FIELD} autofocus")
            note = ui.input("Note").props(FIELD if entry else f"{FIELD} autofocus")
            errors = box("stack")
            with box("line").style("justify-content: flex-end"):
                button("Back", dialog.close, look="quiet")
                save = button("Save", lambda: act(work, done, pressed=save, errors=errors), look="main")
        dialog.on("hide", dialog.delete)
