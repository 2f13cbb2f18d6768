"""FOLIO: whether a conclusion follows from premises. Its `*-FOL` fields do half the work, so they are left out."""

from orchestrator.files import row_values
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import Cells, Shape
from orchestrator.model.source import Source
from orchestrator.tasks.benchmarks.catalogue import open_whole


def _adapt(row: Row) -> Cells:
    conclusion = row_values.text(row, "conclusion")
    if not conclusion:
        raise row_values.cell_error(row, "conclusion", "a statement")
    return {"question": f"Going by the story alone, is this conclusion true, false or uncertain? {conclusion}"}


FOLIO = Source(
    name="folio",
    description="FOLIO: first-order logic in plain English",
    open=open_whole,
    credit="FOLIO is by Han et al. (2022), under CC BY-SA 4.0.",
)
SHAPE = Shape(
    name="folio",
    fits=lambda columns: {"premises", "conclusion", "label"} <= set(columns) and "question" not in columns,
    adds=("question",),
    adapt=_adapt,
    unread=lambda column: column in ("conclusion", "premises_fol", "conclusion_fol", "story_id", "example_id"),
)
