"""The form of a provider's batch API: many requests handed over at once, and their results fetched later."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class BatchCaps:
    """The largest batches that a provider allows."""

    lines: int  # of one batch
    bytes: int  # of one batch
    queued_lines: int | None = None  # of all unfinished batches together


@dataclass(frozen=True, kw_only=True)
class RemoteBatch:
    """A batch as its provider describes it."""

    id: str
    status: str  # the provider's own word
    # `refused`: it failed as a whole, and `error` says why.
    phase: Literal["validating", "running", "ended", "refused"]
    completed: bool = False  # it was not cut short, so each line should have a result
    created_at: float = 0  # by the provider's clock
    lines: int = 0
    finished_lines: int = 0
    token: str | None = None  # ours, where the provider keeps it
    file_id: str | None = None
    result_paths: Sequence[str] = ()
    error: Any = None  # in the form of a refused call's JSON


@dataclass(frozen=True)
class LineResult:
    """The result of one request. An answered one has the status and JSON that a direct call would have had."""

    custom_id: str
    ending: Literal["answered", "expired", "cancelled"]
    status: int = 0
    body: Any = None


@dataclass(frozen=True, kw_only=True)
class BatchForm:
    """One provider's batch API. Paths are relative to its root: the path of a direct call less `call_path`."""

    call_path: str
    batches_path: str
    next_page: Callable[[Any], dict[str, str] | None]  # from a page of the list of batches, the next one's query
    line: Callable[[str, dict[str, Any]], dict[str, Any]]  # from its id and a direct call's JSON
    read_batch: Callable[[Any], RemoteBatch | None]
    read_result: Callable[[Any], LineResult | None]
    # The JSON that creates a batch, from the id of its uploaded file and our token. With none, the lines themselves
    # are sent as `requests`, and the batch carries no token.
    creation: Callable[[str, str], dict[str, Any]] | None = None
