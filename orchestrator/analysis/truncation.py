"""Replies that were cut off before their answer, and jobs that have no score, by cause."""

from collections import Counter
from dataclasses import dataclass

from orchestrator.analysis import rows
from orchestrator.analysis.results import Results, read_once
from orchestrator.analysis.rows import series_of
from orchestrator.store.servers import row_name

NOTABLE_SHARE = 0.05
OUR_CAP = "max_tokens"
MODEL_LIMITS = ("output_limit", "context")
UNASKED = ("overflow", "filtered")  # the model never saw these prompts, and they may be its hardest

_LOSSES = """
    select j.model, s.dataset, u.strategy, s.k, cause, count(*) as jobs, count(distinct j.sample) as samples,
           case when j.model = any(%(apart)s) then server end as server,
           min(j.error) as error
    from (select model, setup, sample, error, server_name(account, backend) as server,
                 case when state = 'done' then coalesce(cut_by, 'max_tokens') else coalesce(failure, state) end as cause
          from current_jobs(%(sweep)s)
          where state in ('failed', 'unscored') or state = 'done' and truncated and not is_correct(outcome)) j
    join counted_samples(%(sweep)s, true) s on s.id = j.sample
    join setups u on u.id = j.setup
    where cause in ('failed', 'unscored') or not is_twin(s.facets)
    group by 1, 2, 3, 4, 5, 8 order by 2, 3, 1, 4
"""


@dataclass(frozen=True)
class Loss(rows.Series):
    k: int | None
    cause: str  # OUR_CAP, one of MODEL_LIMITS or UNASKED, "failed" or "unscored"
    jobs: int
    samples: int
    error: str | None  # one of theirs

    @property
    def is_cut(self) -> bool:
        return self.cause == OUR_CAP or self.cause in MODEL_LIMITS


@read_once
def losses(results: Results) -> list[Loss]:
    apart = list(results.servers_apart())
    values = {"sweep": results.sweep.id, "apart": apart}
    with results.planned("plan_by_scan"):
        kept = [row for row in results.db.execute(_LOSSES, values) if results.only.keeps(**row)]
    for row in kept:
        server = row.pop("server")
        if row["model"] in apart:
            row["model"] = row_name(row["model"], server)
    return [Loss(**row) for row in kept]


class Truncation:
    """What our own max_tokens cut off. The views count such a reply as wrong, though it might have been right."""

    def __init__(self, found: list[Loss], cells: list[rows.Accuracy]) -> None:
        self._losses = found
        self._cells = {_cell(row): row for row in cells}
        self._cut = self._counted((OUR_CAP,), "jobs")
        self._unasked = self._counted(UNASKED, "samples")
        self.marked_ks: dict[rows.Series, list[int | None]] = {}
        for cell in self._cut:
            if not cell.all_k and self.share(cell) >= NOTABLE_SHARE:
                self.marked_ks.setdefault(series_of(cell), []).append(cell.k)

    def share(self, cell: rows.Cell) -> float:
        cut = self._cut[_cell(cell)]
        return cut / self._cells[_cell(cell)].done if cut else 0.0

    def cut_samples(self, cell: rows.Cell) -> float:
        """How many samples' worth of score the cut replies could add."""
        share = self.share(cell)
        return share and share * self._cells[_cell(cell)].samples

    def unasked_samples(self, cell: rows.Cell) -> int:
        return self._unasked[_cell(cell)]

    def marks(self, row: rows.Series) -> bool:
        """Whether the row's accuracy is only a floor. An accuracy over all k is, if that at any k is."""
        if isinstance(row, rows.Cell) and not row.all_k:
            return self.share(row) >= NOTABLE_SHARE
        return series_of(row) in self.marked_ks

    def _counted(self, causes: tuple[str, ...], unit: str) -> Counter[rows.Cell]:
        counts: Counter[rows.Cell] = Counter()
        for loss in self._losses:
            if loss.cause in causes:
                counts[rows.Cell(loss.model, loss.dataset, loss.strategy, loss.k, False)] += getattr(loss, unit)
                counts[rows.Cell(loss.model, loss.dataset, loss.strategy, None, True)] += getattr(loss, unit)
        return counts


@read_once
def truncation(results: Results) -> Truncation:
    return Truncation(losses(results), results.every_accuracy())


def _cell(row: rows.Cell) -> rows.Cell:
    return rows.Cell(row.model, row.dataset, row.strategy, row.k, row.all_k)
