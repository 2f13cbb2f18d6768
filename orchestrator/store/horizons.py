"""A stored sweep's horizons: fitted from its views, and kept for the view `horizons`.

Triggers note each change that can move a fit. Whoever made it fits again as the sweep's lock is given up, and the
feeder does so for the replies that workers store.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psycopg

from orchestrator.store.queries import as_json, load_queries
from orchestrator.store.servers import cells_apart, row_name

if TYPE_CHECKING:
    from orchestrator.stats.horizon import Fit, Horizon

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_SERIES = itemgetter("model", "dataset", "strategy")
_ENDINGS = ("truncated", "cut_by_output_limit", "cut_by_context", "overflowed")

# Facets whose values make a different task of the same k. A horizon pooled over them would describe none of the tasks.
DIFFICULTY_FACETS = ("padding", "width", "noise")

Connection = psycopg.Connection[dict[str, Any]]  # as in database.py, which imports this through the migration
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Fitted:
    model: str
    dataset: str
    strategy: str
    value: str | None  # of the facet or server, if there is one
    chance: float
    fit: "Fit"
    horizon: "Horizon"


def fit_horizons(
    db: Connection, sweep: int, accuracy: Iterable[Row], facet: str | None = None, *, by_server: bool = False
) -> list[Fitted]:
    """Fit rows of the view `accuracy`, for each model, data set and strategy with an answer at a k of 1 or more.

    With a facet, each row has the facet's value in `part`, and every value is fitted apart. With `by_server`, so is
    each server, and its fit is named after it.
    """
    cells: dict[tuple[str, str, str, str | None], list[Row]] = defaultdict(list)
    for row in accuracy:
        part = row["part"] if facet or by_server else None
        cells[row["model"], row["dataset"], row["strategy"], part].append(row)
    cells = {series: rows for series, rows in cells.items() if any(row["k"] and row["done"] for row in rows)}
    if not cells:
        return []
    from orchestrator.stats.horizon import Fit, Level, overlap, threshold_for  # slow: it brings NumPy

    key = {"sweep": sweep, "facet": facet, "by_server": by_server}
    endings = {(*_SERIES(row), row["part"], row["k"]): row for row in db.execute(_SQL["endings"], key)}
    guessing = {(row["dataset"], row["part"]): row for row in db.execute(_SQL["guessing"], key)}
    thinkers = set(map(_SERIES, db.execute(_SQL["thinkers"], key)))
    found = []
    for (model, dataset, strategy, value), rows in cells.items():
        guess = guessing.get((dataset, value if facet else None))
        if guess is None:  # an edit has begun since the rows were read, and has noted that the fits are stale
            continue
        levels = []
        for row in rows:
            if not row["all_k"]:
                ended = endings.get((model, dataset, strategy, value, row["k"]), {})
                measured = {name: row[name] for name in ("clusters", "se", "failed")}
                counts = {name: ended.get(name, 0) for name in _ENDINGS}
                levels.append(Level(row["k"] or 0, row["accuracy"] or 0, row["done"], **measured, **counts))
        overall = next(row for row in rows if row["all_k"])
        threshold = guess["threshold"] or threshold_for(guess["chance"], is_guess=guess["is_guess"])
        fit = Fit(levels, threshold, overlap(levels, overall["clusters"], overall["se"]))
        horizon = fit.horizon()
        if (model, dataset, strategy) in thinkers:
            horizon = horizon.after_thinking()
        name = row_name(model, value) if by_server else model
        found.append(Fitted(name, dataset, strategy, value, guess["chance"], fit, horizon))
    return found


def find_mixed_datasets(db: Connection, sweep: int) -> dict[str, str]:
    """The data sets that hold several values of a difficulty facet, each with that facet."""
    rows = db.execute(_SQL["mixed"], {"sweep": sweep, "facets": list(DIFFICULTY_FACETS)})
    return {row["dataset"]: row["facet"] for row in rows}


def _fits(db: Connection, sweep: int) -> list[Fitted]:
    pooled = db.execute(_SQL["accuracy"], {"sweep": sweep}).fetchall()
    apart = cells_apart(db, sweep) if pooled else []
    split = {row["model"] for row in apart}
    whole = [row for row in pooled if row["model"] not in split]
    mixed = find_mixed_datasets(db, sweep) if pooled else {}
    fits = fit_horizons(db, sweep, whole) + fit_horizons(db, sweep, apart, by_server=True)
    return [each for each in fits if each.dataset not in mixed]


def refit_stale(db: Connection, name: str | None = None) -> None:
    """Brings the stored fits of one sweep, or of all, up to date."""
    for row in db.execute(_SQL["stale"], {"name": name}).fetchall():
        key = {"sweep": row["sweep_id"]}
        with db.transaction():
            db.execute(_SQL["lock"], key)
            # The notes go first, so that a change which the fit misses leaves its note behind.
            if not db.execute(_SQL["take_notes"], key).rowcount or not db.execute(_SQL["keep_sweep"], key).rowcount:
                continue
            fits = _fits(db, row["sweep_id"])
            rows = [{**vars(each), "fit": None, **asdict(each.horizon), "sweep_id": row["sweep_id"]} for each in fits]
            db.execute(_SQL["forget"], key)
            db.execute(_SQL["store"], {"rows": as_json(rows)})
