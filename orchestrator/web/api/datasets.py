"""Data sets, their contexts, the default variables, and uploads."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from orchestrator.app import catalogue, samples, templates, uploads
from orchestrator.datasets.templates.exchange import Format
from orchestrator.datasets.templates.model import Context, Variables
from orchestrator.model.kind import Style
from orchestrator.model.options import Selection
from orchestrator.store import datasets as store
from orchestrator.sweeps.accounts import Strict
from orchestrator.web.api.common import TAKES_A_FILE, Content, Db, Page, Paged, attachment, gives
from orchestrator.web.api.schemas import Entry

router = APIRouter(tags=["data sets"])

Revision = Annotated[int, Query(description="As it was read. If it has changed since, this is a conflict.")]
Unmapped = Annotated[bool, Query(description="Keep a table whose columns a selection has yet to name.")]


class NewDataset(Strict):
    name: str
    copy_of: str | None = None


class Draft(Strict):
    context: Context
    strategy: Style = "direct"
    seed: int = 0
    values: dict[str, str] = Field(default={}, description="Placeholders whose values are fixed.")


@router.get("/datasets")
def list_datasets(db: Db, window: Paged) -> Page[Entry]:
    """Built-ins, plug-ins' sources, stored data sets and uploads."""
    return window.slice([Entry.from_summary(summary) for summary in catalogue.list_datasets(db)])


@router.post("/datasets", status_code=201)
def create_dataset(new: NewDataset, db: Db) -> Entry:
    return Entry.from_summary(catalogue.create_dataset(db, new.name, new.copy_of))


@router.get("/datasets/{name}")
def get_dataset(name: str, db: Db) -> Entry:
    return Entry.from_summary(catalogue.find_dataset(db, name))


@router.delete("/datasets/{name}", status_code=204)
def delete_dataset(name: str, db: Db) -> None:
    """Deletes a stored data set or an upload. Sweeps that used it keep their samples."""
    catalogue.delete_dataset(db, name)


@router.post("/datasets/{name}/import", status_code=201, openapi_extra=TAKES_A_FILE)
def import_dataset(name: str, file_name: str, content: Content, db: Db, replace: bool = False) -> dict[str, Any]:
    """The body is a file of templates; `file_name`'s ending says of which kind. All of it is stored, or none."""
    return asdict(templates.import_upload(db, file_name, content, name, overwrite=replace))


@router.get("/datasets/{name}/export", **gives("text/plain"))
def export_dataset(name: str, db: Db, form: Annotated[Format, Query(alias="format")] = "yaml") -> Response:
    text = "".join(templates.export_file(lambda: db, name, form).pieces)
    return Response(text, media_type="text/plain", headers=attachment(f"{name}.{form}"))


@router.get("/datasets/{name}/contexts")
def list_contexts(
    name: str, db: Db, window: Paged, search: str = "", k: int | None = None
) -> Page[store.StoredContext]:
    found = templates.search_contexts(db, name, search, k, window.offset, window.limit)
    return window.page(found.contexts, found.total)


@router.post("/datasets/{name}/contexts", status_code=201)
def add_context(name: str, context: Context, db: Db) -> store.StoredContext:
    return store.save_context(db, name, context, revision=None)


@router.get("/datasets/{name}/contexts/{key:path}")
def get_context(name: str, key: str, db: Db) -> store.StoredContext:
    return templates.get_context(db, name, key)


@router.put("/datasets/{name}/contexts/{key:path}")
def replace_context(name: str, key: str, context: Context, revision: Revision, db: Db) -> store.StoredContext:
    return store.save_context(db, name, context, revision=revision, previous_id=key)


@router.delete("/datasets/{name}/contexts/{key:path}", status_code=204)
def delete_context(name: str, key: str, revision: Revision, db: Db) -> None:
    store.delete_context(db, name, key, revision=revision)


@router.post("/datasets/{name}/preview")
def preview_context(name: str, draft: Draft, db: Db) -> dict[str, Any]:
    """One filling of a context that need not be stored, with its verdicts and its exact prompts in this data set."""
    around = templates.surroundings(db, name, draft.context.id)
    filled, shown = templates.preview_context(draft.context, around, draft.strategy, draft.seed, draft.values)
    return {"story": filled.story, "values": filled.values, "choices": filled.choices, "questions": shown}


@router.post("/samples")
def list_samples(
    selection: Selection, db: Db, window: Paged, seed: int = 0, strategy: Style = "direct"
) -> Page[samples.Shown]:
    """The samples that a sweep would ask, with their prompts."""
    datasets = samples.open_offered(db, selection, seed)
    return window.page(*samples.browse(datasets, strategy, window.offset, window.limit))


@router.post("/audit")
def audit(selection: Selection, db: Db, window: Paged, seed: int = 0) -> Page[dict[str, Any]]:
    """The solver's verdicts on the labels, counted for each k."""
    return window.slice(samples.audit_offered(db, selection, seed))


@router.post("/uploads", status_code=201, openapi_extra=TAKES_A_FILE)
def upload(file_name: str, content: Content, unmapped: Unmapped = False) -> uploads.Upload:
    """The body is a CLUTRR or question file. The answer's `source` names it in a sweep."""
    return uploads.keep_upload(file_name, content, unmapped=unmapped)


@router.get("/variables")
def get_variables(db: Db) -> store.Defaults:
    """The default variables, which all stored data sets share."""
    return store.get_defaults(db)


@router.put("/variables")
def replace_variables(variables: Variables, revision: Revision, db: Db) -> store.Defaults:
    return store.save_defaults(db, variables, revision=revision)
