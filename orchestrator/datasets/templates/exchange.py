"""Template files: YAML, JSON, JSON Lines and tables in, and the same out."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal

import yaml

from orchestrator.datasets.questions import columns as question_columns
from orchestrator.datasets.templates import sheets
from orchestrator.datasets.templates.item import TemplateError
from orchestrator.datasets.templates.model import Context, TemplateFile
from orchestrator.datasets.templates.preview import check_context
from orchestrator.datasets.templates.variables import Lists, with_shared
from orchestrator.errors import InputError, suggestion
from orchestrator.files.documents import Document, validated
from orchestrator.files.rows import column_name
from orchestrator.files.tables import DataFile

Format = Literal["yaml", "json", "jsonl", "csv"]
FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".yaml": "yaml",
    ".yml": "yaml",
    ".json": "json",
    ".jsonl": "jsonl",
    ".csv": "csv",
}

_YAML_WIDTH = 116


@dataclass(frozen=True, slots=True)
class Templates:
    """A file whose every context can be filled. Each holds those of the file's variables that it uses."""

    file: TemplateFile
    notes: tuple[str, ...] = ()


def holds_templates(file: DataFile) -> bool:
    """Whether `file` is nearer to a template file than to a question file, so that its errors fit what was meant."""
    if file.opening is None:
        return file.header_fit(sheets.LAYOUT) > file.header_fit(question_columns.LAYOUT)
    first = file.opening[0].data if file.opening else None
    if not isinstance(first, dict):
        return False
    keys = {column_name(key) for key in first}
    if not question_columns.LAYOUT.missing(keys):
        return False
    may_list_contexts = any(suggestion(key, ["contexts"]) and isinstance(first[key], list) for key in first)
    is_a_context = "text" in keys and bool(keys & {"questions", "truth", "k"}) and "answer" not in keys
    return "variables" in keys or "contexts" in keys or may_list_contexts or is_a_context


def holds_questions(file: DataFile) -> bool:
    """Whether `file` has every column of a question file."""
    if file.opening is None:
        return file.header_fit(question_columns.LAYOUT).is_complete and not holds_templates(file)
    first = file.opening[0].data if file.opening else None
    return isinstance(first, dict) and question_columns.LAYOUT.fit(first).is_complete


def read_templates(file: DataFile, defaults: Lists) -> Templates:
    whole, documents, notes = _parts(file)
    contexts: dict[str, Context] = {}
    places: dict[str, str] = {}
    for document in documents:
        context = with_shared(validated(Context, document), whole.variables)
        if context.id in contexts:
            message = f"The context at {places[context.id]} has the id '{context.id}' too. Give each its own `id`."
            raise InputError(message, document.where("id"))
        try:
            check_context(context, defaults)
        except TemplateError as error:
            raise InputError(error.message, document.where(*error.keys)) from None
        contexts[context.id], places[context.id] = context, document.where()
    fields = {"name": whole.name or PurePath(file.name).stem, "variables": {}, "contexts": list(contexts.values())}
    return Templates(whole.model_copy(update=fields), (*file.notes, *notes))


def write_templates(file: TemplateFile, form: Format) -> Iterator[str]:
    """The file's text, in pieces. JSON Lines and CSV hold the contexts alone."""
    if form == "csv":
        yield from sheets.write_csv(file.contexts)
        return
    whole = file.model_dump(mode="json", exclude_defaults=True)
    if form == "jsonl":
        # Escaped, since some readers take U+2028 for a line end.
        yield from (json.dumps(context) + "\n" for context in whole["contexts"] or [{"contexts": []}])
    elif form == "json":
        yield json.dumps(whole, indent=2, ensure_ascii=False) + "\n"
    else:
        yield as_yaml(whole)


def as_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_YAML_WIDTH)


def _parts(file: DataFile) -> tuple[TemplateFile, list[Document], list[str]]:
    """What the file says of itself, a document for each context, and notes on what was passed over."""
    records = None if file.opening is None else list(file.records())
    if records == []:
        raise InputError("The file is empty.", file.name)
    first = records[0].data if records else None
    if records is None or (isinstance(first, dict) and "truth" in first and "questions" not in first):
        table = file.table(sheets.LAYOUT)
        unread = [f"{file.name}: the column '{column}' is not read." for column in sheets.unread_columns(table)]
        return TemplateFile(contexts=[]), sheets.read_table(table), [*table.notes, *unread]
    if len(records) != 1 or not isinstance(first, dict) or "text" in first:
        return TemplateFile(contexts=[]), records, []
    # The contexts are checked one at a time, each as a document of its own.
    listed = isinstance(first.get("contexts"), list)
    heading = Document(first | {"contexts": []}, file.name, records[0].root) if listed else records[0]
    return validated(TemplateFile, heading), records[0].part("contexts").list_items(), []


class _Dumper(yaml.SafeDumper):
    """Lists of words on one line, stories as blocks, and no aliases, which readers limit."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        flat = all(isinstance(item, str) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=flat)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # YAML takes these three for line ends unless they are escaped.
        if any(mark in data for mark in "\x85\u2028\u2029"):
            style = '"'
        elif "\n" in data:
            style = "|"
        else:
            style = None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(list, _Dumper.represent_list)
_Dumper.add_representer(str, _Dumper.represent_str)
