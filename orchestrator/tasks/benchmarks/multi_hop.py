"""Multi-hop question sets, whose files mark the facts that lead to the answer. Those marks reach no prompt."""

from orchestrator.files import row_values
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import Cells, Shape


def _from_musique(row: Row) -> Cells:
    try:
        paragraphs = [[each["title"], each["paragraph_text"]] for each in row.cells["paragraphs"]]
    except (LookupError, TypeError):
        raise row_values.cell_error(row, "paragraphs", "a list of `title` and `paragraph_text`") from None
    if row_values.text(row, "answerable") == "false":
        raise row_values.cell_error(row, "answerable", "true, as in the files named musique_ans")
    return {"context": paragraphs, "answer": [row.cells.get("answer"), *row_values.texts(row, "answer_aliases")]}


MUSIQUE = Shape(
    name="musique",
    fits=lambda columns: {"paragraphs", "question_decomposition", "answer"} <= set(columns),
    adds=("context", "answer"),
    adapt=_from_musique,
    unread=lambda column: column in ("paragraphs", "answer_aliases", "answerable"),
)
STRATEGY_QA = Shape(
    name="strategy-qa",
    fits=lambda columns: {"qid", "term", "question", "facts"} <= set(columns),
    unread=lambda column: column in ("description", "facts", "evidence"),
)
