"""Stored data sets and the default variables. Whatever is stored can be filled: each change is checked first.

A sweep keeps its own copy of every sample, so nothing here changes a past one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from orchestrator.advice import Advice, Step
from orchestrator.datasets.sources import STORED_NAME, built_in_templates, is_built_in
from orchestrator.datasets.templates.item import TemplateError
from orchestrator.datasets.templates.model import Context, TemplateFile, VariableLists, Variables
from orchestrator.datasets.templates.preview import check_context
from orchestrator.datasets.templates.variables import Lists, shipped_variables, with_shared
from orchestrator.errors import ConflictError, InputError, NotFoundError, not_found
from orchestrator.files.documents import Document, validated
from orchestrator.store.database import Connection, one_row
from orchestrator.store.queries import as_json, load_queries

MAX_PAGE_CONTEXTS = 200

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_INSERT_BATCH_CONTEXTS = 1000


@dataclass(frozen=True, slots=True)
class StoredContext:
    context: Context  # with its times
    revision: int  # to be given back when saving or deleting


@dataclass(frozen=True, slots=True)
class ContextPage:
    contexts: list[StoredContext]
    total: int  # that match, on all pages


@dataclass(frozen=True, slots=True)
class Defaults:
    variables: Variables
    revision: int  # 0 while the shipped ones have never been changed
    updated_at: datetime | None


class StoredSources:
    """The stored data sets, as a sweep's sources. It connects only when it is first asked."""

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect

    @cached_property
    def _db(self) -> Connection:
        return self._connect()

    def names(self) -> list[str]:
        return [row["name"] for row in list_datasets(self._db)]

    def templates(self, name: str) -> tuple[TemplateFile, Lists]:
        return snapshot(self._db, name)


def list_datasets(db: Connection) -> list[dict[str, Any]]:
    """Each stored data set's name, contexts, questions, k (a list), created_at and updated_at."""
    return db.execute(_SQL["list_datasets"]).fetchall()


def create_dataset(db: Connection, name: str) -> None:
    import_dataset(db, name, TemplateFile(contexts=[]))


def delete_dataset(db: Connection, name: str) -> None:
    _check_name(name)
    if not db.execute(_SQL["delete_dataset"], {"name": name}).rowcount:
        raise _no_dataset(db, name)


def import_dataset(db: Connection, name: str, file: TemplateFile, *, replace: bool = False) -> None:
    """Store all of `file` or none of it, with its times. A name that is taken is a conflict, unless `replace`."""
    _check_name(name)
    contexts = [with_shared(context, file.variables) for context in file.contexts]
    if len({context.id for context in contexts}) < len(contexts):
        raise InputError("Two contexts have the same id. Give each its own.")
    with db.transaction():
        defaults = _held_defaults(db)
        for context in contexts:
            check_context(context, defaults)
        times = {"created_at": file.created_at, "updated_at": file.updated_at}
        if not db.execute(_SQL["create_dataset"], {"name": name, **times}).rowcount:
            if not replace:
                raise ConflictError(f"A data set named '{name}' exists.", advice=Advice(Step.RENAME_OR_REPLACE))
            _touch(db, name)
            db.execute(_SQL["delete_contexts"], {"name": name})
        _insert(db, name, contexts)


def export_dataset(db: Connection, name: str) -> TemplateFile:
    return snapshot(db, name)[0]


def snapshot(db: Connection, name: str) -> tuple[TemplateFile, Lists]:
    """A data set and the defaults that it was checked against."""
    with db.transaction():
        defaults = _held_defaults(db)
        heading = _heading(db, name)
        contexts = [_stored(row).context for row in db.execute(_SQL["all_contexts"], {"name": name})]
    return TemplateFile(**heading, contexts=contexts), defaults


def copy_dataset(db: Connection, source: str, name: str) -> None:
    """An editable copy of a stored data set, or of a built-in that is made of templates."""
    if is_built_in(source):
        # Lists that the user has changed go into the copy as they were shipped, so that it tells the same stories.
        current = get_defaults(db).variables
        changed = {key: list(values) for key, values in shipped_variables().items() if list(values) != current.get(key)}
        original = TemplateFile(variables=changed, contexts=built_in_templates(source).contexts)
    else:
        original = TemplateFile(contexts=[_untimed(context) for context in export_dataset(db, source).contexts])
    import_dataset(db, name, original)


def search_contexts(
    db: Connection, name: str, text: str = "", *, k: int | None = None, offset: int = 0, limit: int = 50
) -> ContextPage:
    """Contexts in the order of their creation. Each word of `text` must occur, in any letter case."""
    if not (0 <= offset < 2**31 and 1 <= limit <= MAX_PAGE_CONTEXTS and 0 <= (k or 0) < 2**31):
        raise InputError(f"A page holds 1 to {MAX_PAGE_CONTEXTS} contexts, and its offset and k cannot be negative.")
    _heading(db, name)
    words = "".join(character if character.isprintable() else " " for character in text).split()
    page = {"name": name, "words": words, "k": k, "offset": offset, "limit": limit}
    rows = db.execute(_SQL["search_contexts"], page).fetchall()
    return ContextPage([_stored(row) for row in rows if row["key"] is not None], rows[0]["total"])


def get_context(db: Connection, name: str, key: str) -> StoredContext:
    _heading(db, name)
    if (found := _find(db, name, key)) is None:
        raise NotFoundError(f"'{name}' has no context with the id {key!r}.")
    return found


def save_context(
    db: Connection, name: str, context: Context, *, revision: int | None, previous_id: str | None = None
) -> StoredContext:
    """Add a context (`revision` None), or replace the one read at `revision`, which had `previous_id` if another."""
    key = previous_id or context.id
    with _changing(db, name) as defaults:
        check_context(context, defaults)
        if revision is not None:
            _check_unchanged(db, name, key, revision)
        if (revision is None or key != context.id) and _find(db, name, context.id):
            raise ConflictError(f"'{name}' already has a context with the id '{context.id}'. Choose another id.")
        if revision is None:
            _insert(db, name, [_untimed(context)])
        else:
            change = {"new_key": context.id, "body": as_json(_body(context)), "revision": _next_revision(db)}
            db.execute(_SQL["update_context"], {"name": name, "key": key, **change})
        return get_context(db, name, context.id)


def delete_context(db: Connection, name: str, key: str, *, revision: int) -> None:
    with _changing(db, name):
        _check_unchanged(db, name, key, revision)
        db.execute(_SQL["delete_context"], {"name": name, "key": key})


def get_defaults(db: Connection) -> Defaults:
    row = db.execute(_SQL["get_defaults"]).fetchone()
    if row:
        return Defaults(**row)
    shipped = {key: list(values) for key, values in shipped_variables().items()}
    return Defaults(shipped, revision=0, updated_at=None)


def save_defaults(db: Connection, variables: Lists, *, revision: int) -> Defaults:
    """Replace the defaults that were read at `revision`, unless some stored context could then not be filled."""
    checked = validated(VariableLists, Document({"variables": dict(variables)}, "the default variables")).variables
    with db.transaction():
        db.execute(_SQL["lock_defaults_for_writing"])
        if get_defaults(db).revision != revision:
            raise ConflictError("Someone else changed the default variables first. Load them again, and redo the edit.")
        for row in db.execute(_SQL["all_contexts"], {"name": None}):
            try:
                check_context(_stored(row).context, checked)
            except TemplateError as error:
                raise InputError(f"These defaults would break the data set '{row['dataset']}'. {error}") from None
        db.execute(_SQL["save_defaults"], {"variables": as_json(checked)})
        return get_defaults(db)


@contextmanager
def _changing(db: Connection, name: str) -> Iterator[Lists]:
    _check_name(name)
    with db.transaction():
        defaults = _held_defaults(db)
        _touch(db, name)
        yield defaults


def _held_defaults(db: Connection) -> Lists:
    db.execute(_SQL["lock_defaults_for_reading"])
    return get_defaults(db).variables


def _touch(db: Connection, name: str) -> None:
    if not db.execute(_SQL["touch_dataset"], {"name": name}).rowcount:
        raise _no_dataset(db, name)


def _heading(db: Connection, name: str) -> dict[str, Any]:
    row = db.execute(_SQL["get_dataset"], {"name": name}).fetchone() if STORED_NAME.fullmatch(name) else None
    if row is None:
        raise _no_dataset(db, name)
    return row


def _find(db: Connection, name: str, key: str) -> StoredContext | None:
    row = db.execute(_SQL["get_context"], {"name": name, "key": key}).fetchone() if key.isprintable() else None
    return _stored(row) if row else None


def _check_unchanged(db: Connection, name: str, key: str, revision: int) -> None:
    current = _find(db, name, key)
    if current is None:
        raise ConflictError(f"Someone else deleted or renamed the context {key!r} first.")
    if current.revision != revision:
        raise ConflictError(f"Someone else changed the context '{key}' first. Load it again, and redo the edit.")


def _check_name(name: str) -> None:
    if is_built_in(name):
        raise InputError(f"'{name}' is a built-in, and read-only. Use another name for a copy of your own.")
    if not STORED_NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a data set. Use up to 100 letters, digits, spaces, _ and -.")


def _no_dataset(db: Connection, name: str) -> NotFoundError:
    known = [row["name"] for row in list_datasets(db)]
    return not_found(f"No stored data set is named {name!r}.", name, known, Advice(Step.LIST_DATASETS))


def _insert(db: Connection, name: str, contexts: Sequence[Context]) -> None:
    revision = _next_revision(db)
    for start in range(0, len(contexts), _INSERT_BATCH_CONTEXTS):
        rows = [
            {"key": each.id, "body": _body(each), "created_at": each.created_at, "updated_at": each.updated_at}
            for each in contexts[start : start + _INSERT_BATCH_CONTEXTS]
        ]
        db.execute(_SQL["insert_contexts"], {"name": name, "revision": revision, "contexts": as_json(rows)})


def _next_revision(db: Connection) -> int:
    return int(one_row(db.execute(_SQL["next_revision"]))["revision"])


def _body(context: Context) -> dict[str, Any]:
    return {field: value for field, value in context.content().items() if field != "id"}


def _untimed(context: Context) -> Context:
    return context.model_copy(update={"created_at": None, "updated_at": None})


def _stored(row: dict[str, Any]) -> StoredContext:
    context = Context(id=row["key"], created_at=row["created_at"], updated_at=row["updated_at"], **row["body"])
    return StoredContext(context, row["revision"])
