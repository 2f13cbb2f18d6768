"""Benchmarks whose rows ask no question, since their task is the same for all. It is put into words here."""

from collections.abc import Callable

from orchestrator.files import row_values
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import Cells, Shape

_VERDICTS = {"entailment": "true", "contradiction": "false", "neutral": "uncertain"}
_FOLLOWS = {"entailment": "true", "not entailment": "false", "not_entailment": "false"}
_NO_AGREED_LABEL = ("", "-", "-1")


def _question(wording: str, row: Row, column: str) -> str:
    text = row_values.text(row, column)
    if not text:
        raise row_values.cell_error(row, column, "some text")
    return f"{wording} {text}"


def _asking(wording: str, column: str) -> Callable[[Row], Cells]:
    return lambda row: {"question": _question(wording, row, column)}


def _from_copa(row: Row) -> Cells:
    asked = row_values.text(row, "question")
    if asked not in ("cause", "effect"):
        return {"context": row.cells.get("premise")}
    return {"context": row.cells.get("premise"), "question": f"Which is the more plausible {asked}?"}


def _inference(name: str, premise: str, hypothesis: str, label_column: str) -> Shape:
    def adapt(row: Row) -> Cells | None:
        label = row_values.text(row, label_column).lower()
        if label in _NO_AGREED_LABEL:
            return None
        if label not in _VERDICTS | _FOLLOWS:  # data sets number the classes in different orders
            expected = "entailment, neutral, contradiction or not_entailment"
            raise row_values.cell_error(row, label_column, expected, "Parquet files from the Hub name their classes.")
        question = _question("Going by the story alone, is this statement true?", row, hypothesis)
        return {"context": row.cells.get(premise), "question": question, "answer": (_VERDICTS | _FOLLOWS)[label]}

    own = {premise, hypothesis, label_column}
    return Shape(
        name=name,
        fits=lambda columns: own <= set(columns) and {"question", "answer", "context"}.isdisjoint(columns),
        adds=("context", "question", "answer"),
        adapt=adapt,
        unread=lambda column: column in own or column.endswith("_parse"),
    )


def _from_ruletaker(column: str, row: Row) -> Cells:
    label = row_values.text(row, "label")
    if column == "question" and label not in _FOLLOWS:
        return {}
    question = _question("Does this follow from the story, true or false?", row, column)
    return {"question": question, "label": _FOLLOWS.get(label, label)}


HELLASWAG = Shape(
    name="hellaswag",
    fits=lambda columns: {"ctx", "endings", "label"} <= set(columns),
    adds=("question",),
    adapt=_asking("Which ending continues this text best?", "ctx"),
    unread=lambda column: column in ("ctx", "ctx_a", "ctx_b"),
    labels="from-0",
)
WINOGRANDE = Shape(
    name="winogrande",
    fits=lambda columns: {"sentence", "option1", "option2"} <= set(columns) and "question" not in columns,
    adds=("question",),
    adapt=_asking("Which option fills the blank?", "sentence"),
    unread=lambda column: column == "sentence",
    labels="from-1",
)
PIQA = Shape(
    name="piqa",
    fits=lambda columns: {"goal", "sol1", "sol2"} <= set(columns),
    adds=("question",),
    adapt=_asking("Which is the better way to reach this goal?", "goal"),
    unread=lambda column: column == "goal",
    labels="from-0",
)
COPA = Shape(
    name="copa",
    fits=lambda columns: {"premise", "question", "choice1", "choice2"} <= set(columns) and "context" not in columns,
    adds=("context",),
    adapt=_from_copa,
    unread=lambda column: column == "premise",
    labels="from-0",
)
NLI = _inference("nli", "premise", "hypothesis", "label")
SNLI = _inference("snli", "sentence1", "sentence2", "gold_label")
RULETAKER = Shape(
    name="ruletaker",
    fits=lambda columns: set(columns) == {"id", "context", "text", "label", "meta"},
    adds=("question",),
    adapt=lambda row: _from_ruletaker("text", row),
    unread=lambda column: column in ("text", "meta"),
)
RULETAKER_ON_THE_HUB = Shape(
    name="ruletaker-hub",
    fits=lambda columns: set(columns) == {"context", "question", "label", "config"},
    adapt=lambda row: _from_ruletaker("question", row),
)
