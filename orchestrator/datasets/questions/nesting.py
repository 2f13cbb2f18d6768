"""Records that hold their questions further in."""

from collections.abc import Iterator
from itertools import starmap

from orchestrator.datasets.questions import names
from orchestrator.files import chats
from orchestrator.files.documents import Document
from orchestrator.files.rows import column_name

# With a label of its own, or with a model's name or reply, a chat's last turn may be what some model said.
_NOT_OF_A_TRAINING_ROW = frozenset((*names.ANSWERS, "model", "model_name", "response", "reply", "completion", "output"))


def flat_records(record: Document) -> Iterator[Document]:
    """A record for each nested question, with the fields round it: MuSR's `questions`, SQuAD's `qas`, ARC's `stem`."""
    data = record.data
    question = data.get("question")
    if isinstance(question, dict) and "stem" in question:
        beside = {key: value for key, value in question.items() if key != "stem"}
        yield Document(data | beside | {"question": question["stem"]}, record.name, record.root)
        return
    chat = names.first_of(names.CHATS, data)
    if chat and not question and not _NOT_OF_A_TRAINING_ROW.intersection(map(column_name, data)):
        role, content = (chats.turns_in(data[chat]) or [("", "")])[-1]
        if role == "assistant":  # a row to train on, whose last turn is the label
            yield Document(data | {"answer": chats.text_of(content)}, record.name, record.root)
            return
    holders = [] if question else [key for key, value in data.items() if _holds_questions(key, value)]
    if len(holders) != 1:
        yield record
        return
    (holder,) = holders
    around = {key: value for key, value in data.items() if key != holder}
    for index, inner in enumerate(data[holder]):
        yield from flat_records(Document(around | inner, record.name, record.place(holder, index)))


def _holds_questions(key: str, value: object) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(item, dict) for item in value):
        return False
    return key == "questions" or "question" in value[0] or any(starmap(_holds_questions, value[0].items()))
