"""What every route shares: the site, a connection, pages of items, downloads and errors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPMethod
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError
from psycopg import OperationalError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from orchestrator.analysis.results import Filter
from orchestrator.errors import InfersweepError, InputError, NotFoundError, suggestion
from orchestrator.store.database import Connection
from orchestrator.web.failures import Failure, explain
from orchestrator.web.guard import failure_response
from orchestrator.web.site import Site

Item = TypeVar("Item")

MAX_PAGE_ITEMS = 200


class Problem(BaseModel):
    code: str
    message: str
    where: str | None


class ErrorBody(BaseModel):
    error: Problem


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    offset: int
    limit: int


@dataclass
class Window:
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)] = 50

    def page(self, items: Sequence[Item], total: int) -> Page[Item]:
        return Page(items=list(items), total=total, offset=self.offset, limit=self.limit)

    def slice(self, everything: Sequence[Item]) -> Page[Item]:
        return self.page(everything[self.offset : self.offset + self.limit], len(everything))


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def _database(site: TheSite) -> Iterator[Connection]:
    with site.database() as db:
        yield db


async def _content(request: Request) -> bytes:
    return await request.body()


Several = Annotated[list[str] | str | None, Query(description="Repeat it for several.")]
Db = Annotated[Connection, Depends(_database)]
Paged = Annotated[Window, Depends()]
Content = Annotated[bytes, Depends(_content)]

ERRORS: dict[int | str, dict[str, Any]] = {status: {"model": ErrorBody} for status in (422, "4XX", "5XX")}
TAKES_A_FILE = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


def _only(model: Several = None, dataset: Several = None, strategy: Several = None) -> Filter:
    return Filter(model, dataset, strategy)


Only = Annotated[Filter, Depends(_only)]


def gives(*media_types: str) -> dict[str, Any]:
    """The settings of a route that answers with a file."""
    content: dict[str, Any] = {name: {} for name in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


async def refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter would otherwise return everything, and a repeated parameter lose all but its last value."""
    known = dict(_query_parameters(request.scope["route"].dependant))
    for name in request.query_params:
        if name not in known:
            valid = f"It takes: {', '.join(sorted(known))}." if known else "It takes none."
            raise InputError(f"This route has no such parameter.{suggestion(name, known)} {valid}", f"query.{name}")
        if len(request.query_params.getlist(name)) > 1 and not known[name]:
            raise InputError("This parameter takes one value.", f"query.{name}")


def _query_parameters(dependant: Dependant) -> Iterator[tuple[str, bool]]:
    """A route's query parameters, each with whether it takes a list."""
    for field in dependant.query_params:
        annotation = field.field_info.annotation
        yield field.alias, any(get_origin(each) is list for each in (annotation, *get_args(annotation)))
    for inner in dependant.dependencies:
        yield from _query_parameters(inner)


def attachment(file_name: str) -> dict[str, str]:
    safe = re.sub(r"[^\w.-]", "-", file_name, flags=re.ASCII)
    return {"Content-Disposition": f'attachment; filename="{safe}"'}


def answer_failures(app: FastAPI) -> None:
    """Call it after the routes are added, so that every other path under /api gets an error of the same shape."""

    def unknown(request: Request) -> Response:
        """Answer a path that no route takes, which would otherwise get a page."""
        for template, operations in app.openapi()["paths"].items():
            if compile_path(template)[0].match(request.url.path):
                allowed = ", ".join(map(str.upper, operations))
                response = failure_response(Failure(405, "bad_input", f"This route takes {allowed}."))
                response.headers["Allow"] = allowed
                return response
        raise NotFoundError("The API has no such route. /openapi.json lists them.")

    for path in ("/api/{path:path}", "/healthz", "/metrics"):
        app.add_route(path, unknown, [*HTTPMethod, "QUERY"], include_in_schema=False)

    async def answer(_: Request, error: Exception) -> Response:
        return failure_response(_failure(error))

    for kind in (InfersweepError, OperationalError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, answer)


def _failure(error: Exception) -> Failure:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        # A validator of ours raises ValueError with a whole sentence, which pydantic's own message would preface.
        message = str(first["ctx"]["error"]) if first["type"] == "value_error" else first["msg"]
        return Failure(422, "bad_input", message, ".".join(map(str, first["loc"])))
    if isinstance(error, HTTPException):
        codes = {404: "not_found", 413: "too_large"}
        return Failure(error.status_code, codes.get(error.status_code, "bad_input"), error.detail)
    return explain(error)
