"""The rows of a file that is one JSON or YAML object."""

from typing import Any

from orchestrator.errors import InputError
from orchestrator.files.chats import turns_in
from orchestrator.files.documents import Document
from orchestrator.files.rows import ExpectedColumns, column_name

_OTHER_SPLITS = {"train", "dev", "val", "valid", "validation"}


def rows_of(whole: Document, expected: ExpectedColumns, notes: list[str]) -> list[Document]:
    """The rows under one key, keyed by their index, or in one of pandas' layouts. Else the object is one row."""
    data = whole.data
    if not isinstance(data, dict) or not data:
        return [whole]
    if expected.fit(data).is_complete:
        return _from_columns(whole) or [whole]
    if _is_split_layout(data):
        names = list(map(str, data["columns"]))
        return [_as(dict(zip(names, row.data, strict=True)), row) for row in whole.part("data").list_items()]
    are_records = all(isinstance(row, dict) for row in data.values())
    if are_records and any(expected.fit(row).is_complete for row in data.values()):
        # Keys that only count the rows are no ids: the same rows in a list would have none.
        counts_rows = set(data) == set(map(str, range(len(data))))
        return [_as(row if counts_rows else _with_id(row, key), whole.part(key)) for key, row in data.items()]
    return _from_one_key(whole, expected, notes) or [whole]


def _from_columns(whole: Document) -> list[Document]:
    """The rows of {"question": {"0": ...}, ...} or {"question": [...], ...}."""
    columns = whole.data
    if all(isinstance(cells, dict) for cells in columns.values()):
        indexes = list(dict.fromkeys(index for cells in columns.values() for index in cells))
        rows = [{name: cells.get(index) for name, cells in columns.items()} for index in indexes]
    elif all(isinstance(cells, list) and not turns_in(cells) for cells in columns.values()):
        if len({len(cells) for cells in columns.values()}) > 1:
            lengths = ", ".join(f"{name} has {len(cells):,}" for name, cells in columns.items())
            message = f"The columns differ in length: {lengths}. Give each a value for every row."
            raise InputError(message, whole.where())
        rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
        indexes = list(range(len(rows)))
    else:
        return []
    first = next(iter(columns))
    return [Document(row, whole.name, whole.place(first, index)) for row, index in zip(rows, indexes, strict=True)]


def _is_split_layout(data: dict[str, Any]) -> bool:
    """Whether it is pandas' {"columns": [...], "data": [[...], ...]}."""
    names, rows = data.get("columns"), data.get("data")
    if not isinstance(names, list) or not isinstance(rows, list):
        return False
    return all(isinstance(row, list) and len(row) == len(names) for row in rows)


def _from_one_key(whole: Document, expected: ExpectedColumns, notes: list[str]) -> list[Document]:
    """The rows of an object that wraps them, such as {"version": 1, "data": [...]}."""
    keys = [key for key, value in whole.data.items() if _is_a_list_of_rows(value)]
    if "test" in keys and len(keys) > 1 and _OTHER_SPLITS.issuperset(set(keys) - {"test"}):
        notes.append(f"{whole.name}: only the split 'test' is read.")
        keys = ["test"]
    if len(keys) > 1:
        raise InputError(f"Several lists could be meant ({', '.join(keys)}). Keep one to a file.", whole.where())
    if not keys:
        return []
    # A canary asks to travel with the rows, so that they can be kept out of training data.
    inherited = {"canary", *expected.inherited}
    kept = {key: value for key, value in whole.data.items() if key != keys[0] and column_name(key) in inherited}
    rows = whole.part(keys[0]).list_items()
    return [_as(kept | row.data, row) if isinstance(row.data, dict) else row for row in rows]


def _is_a_list_of_rows(value: Any) -> bool:
    """A chat is a list of mappings too, but is one cell."""
    if not isinstance(value, list) or not value:
        return False
    return isinstance(value[0], dict) and turns_in(value) is None


def _with_id(row: dict[str, Any], key: str) -> dict[str, Any]:
    return row if any(name.lower() == "id" for name in row) else {"id": key, **row}


def _as(data: dict[str, Any], place: Document) -> Document:
    return Document(data, place.name, place.root)
