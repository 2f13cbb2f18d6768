"""Records of the application as the REST API sends and takes them.

A class's name is its name in the OpenAPI file, from which clients are generated, so it is public.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field, TypeAdapter

from orchestrator.analysis.comparison import Comparison
from orchestrator.analysis.two_sweeps import Flip, SweepComparison
from orchestrator.app.catalogue import DatasetSummary, Origin
from orchestrator.app.sweep_request import SweepRequest
from orchestrator.dispatch import status
from orchestrator.dispatch.waits import WaitKind
from orchestrator.reporting import blocks
from orchestrator.reporting.section import Level
from orchestrator.web.advice import WEB
from orchestrator.web.api.common import Page


class Choice(SweepRequest):
    """The fields of a sweep file. A `source` is a built-in, a stored data set, or an upload's `upload:ID`."""


@dataclass(frozen=True)
class Entry:
    source: str
    title: str
    kind: Origin
    description: str

    @classmethod
    def from_summary(cls, summary: DatasetSummary) -> Self:
        return cls(summary.source, summary.title, summary.origin, summary.description)


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    headers: list[str]
    rows: list[list[str]]
    mark: str | None = None
    cautions: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: blocks.Table, cautions: list[blocks.Caution]) -> Self:
        mark = next((caution.text for caution in cautions if caution.kind == "partial"), None)
        return cls(
            table.title, table.caption, table.headers, table.texts, mark, [each.marked_text for each in cautions]
        )


class SectionName(BaseModel):
    name: str
    topic: str
    level: Level


class Section(SectionName):
    blocks: list[dict[str, Any]] = Field(description="Each has a `type`: finding, table, chart or caution.")


@dataclass(frozen=True)
class Wait:
    kind: WaitKind
    message: str
    until: datetime | None = None


@dataclass(frozen=True)
class SweepStatus(status.SweepProgress):
    waits: list[Wait]
    warnings: list[str]


_SWEEP_STATUS = TypeAdapter(SweepStatus)


def worded_status(found: status.SweepStatus) -> SweepStatus:
    return _SWEEP_STATUS.validate_python(found.as_json(WEB))


@dataclass(frozen=True)
class Difference(Comparison):
    conclusion: str


@dataclass(frozen=True)
class SweepDifferences:
    differences: list[SweepComparison]
    flipped: Page[Flip]
    regressed: bool
    cautions: list[str]


class AccountState(BaseModel):
    """A row of the view `account_status`, with what this server knows of the account."""

    account: str
    provider: str
    state: str
    reason: str | None
    parked_until: datetime | None
    parked_models: list[str]
    workers: int
    in_flight: int
    concurrency: int
    rpm: int | None
    tpm: int | None
    rpd: int | None
    tpd: int | None
    requests_last_minute: int
    tokens_last_minute: int
    requests_today: int
    tokens_today: int
    day_resets_at: datetime
    models: list[str]
    missing_keys: list[str]
    saved: bool


@dataclass(frozen=True)
class OfferedModel:
    model: str
    accounts: list[str]
