"""What the reader of a format finds in a file: questions, as a question file would have them, and a reply to each."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.files.rows import DataTable
from orchestrator.files.spool import Spool

REPLY = "_reply"  # the cell that leads from a question's row to its reply. No column's name starts in this way.

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Reply(NamedTuple):
    where: str
    job: dict[str, Any]  # fields of a JobRow. With an `error`, there is no `response`.
    messages: list[dict[str, str]]  # empty where they were not recorded
    order: int = 0  # among the replies of one model to one question
    question_key: str = ""  # the tool's own, for questions that differ only in what is not read
    # Both from `settings.digests`: how its run was set up besides its parameters, and other cells that may say so.
    settings: dict[str, str] | None = None
    possible_settings: dict[str, str] | None = None


@dataclass
class Found:
    name: str  # of its sweep, unless the user gives one
    options: QuestionOptions
    tables: dict[str, DataTable] = field(default_factory=dict)  # by data set
    replies: Spool[Reply] = field(default_factory=lambda: Spool(Reply))
    notes: list[str] = field(default_factory=list)

    def add(self, dataset: str, file: str, cells: dict[str, Any], reply: Reply) -> None:
        if dataset not in self.tables:
            self.tables[dataset] = DataTable(file, [])
        table = self.tables[dataset]
        table.columns += [column for column in cells if column not in table.columns]
        table.rows.append((reply.where, cells | {REPLY: self.replies.append(storable(tuple(reply)))}))


def storable(value: Any) -> Any:
    """A model may write what Postgres cannot hold."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    return value


def as_chat(prompt: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": prompt}]
