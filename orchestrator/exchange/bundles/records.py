"""The rows of a bundle. Files of this format are kept for ever: fields can be added, and never changed or removed."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from orchestrator.model.kind import KINDS, Style
from orchestrator.model.sample import Fact, Gender, Query, Sample, Verdict
from orchestrator.scoring.judge import CORRECT_OUTCOMES, Outcome
from orchestrator.sweeps.names import Name

MAX_DATASETS = 1000


def _in_range(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 9000:
        raise ValueError("The year is not from 1970 to 9000.")
    return moment


Count = Annotated[int, Field(ge=0, lt=2**31)]
Total = Annotated[int, Field(ge=0, lt=2**63)]
Amount = Annotated[float, Field(ge=0, le=1e30)]
Share = Annotated[float, Field(ge=0, le=1)]
Similarity = Annotated[float, Field(ge=-2, le=2)]
Title = Annotated[str, Field(min_length=1, max_length=1000)]
State = Literal["pending", "replied", "done", "failed", "unscored"]


class Record(BaseModel):
    """Fields that a later release has added are passed over."""

    model_config = ConfigDict(extra="ignore", frozen=True, allow_inf_nan=False)


class DatasetEntry(Record):
    name: Title
    source: str
    content_hash: str
    credit: str | None = None


class LostCalls(Record):
    model: Title
    account: Title
    cause: str
    calls: Total
    unpriced: Total
    estimate_usd: Amount


class StreamEntry(Record):
    model: Title
    strategy: Title
    k: Count | None  # None also where it ran through every k
    jobs: Count


class FindingEntry(Record):
    model: Title
    strategy: Title
    k: Count | None
    versus: Title | None
    estimate: float | None
    ci_low: float | None
    ci_high: float | None
    calls: Total
    stopped: str | None


class SearchEntry(Record):
    dataset: Title
    round: Count
    streams: list[StreamEntry]  # those that were asked
    findings: list[FindingEntry]


class UntilEntry(Record):
    """Where an adaptive sweep stopped, and why."""

    rule: Title
    target: Share
    pools_k: bool
    chances: dict[str, Share]
    searches: list[SearchEntry]
    thresholds: dict[str, Share] = {}
    most_calls: Total | None = None


class CorrectionEntry(Record):
    """The rows hold the corrected `value`."""

    action: Literal["score", "label", "exclude"]
    dataset: Title
    sample_id: Title
    model: Title | None = None
    strategy: Title | None = None
    repeat: Count | None = None
    value: str | None = None
    original: str | None = None
    note: str
    created_at: Annotated[AwareDatetime, AfterValidator(_in_range)]

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        outcomes = get_args(Outcome)
        if self.action == "score" and not (self.value in outcomes and self.original in outcomes):
            raise ValueError("An overruled score needs two outcomes, as its `value` and its `original`.")
        if self.action == "label" and (self.value is None or self.original is None):
            raise ValueError("A corrected label needs its `value` and its `original`.")
        return self


class Header(Record):
    """sweep.json"""

    name: Name
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)]
    enqueued_by: str  # the version of infersweep
    state: Literal["active", "paused", "cancelled"]
    planned_jobs: Total
    enqueued: bool
    pilot: Count | None = None
    datasets: Annotated[list[DatasetEntry], Field(max_length=MAX_DATASETS)]
    unavailable_metrics: dict[str, str] = Field(default_factory=dict)
    lost_calls: list[LostCalls] = Field(default_factory=list)
    until: UntilEntry | None = None
    corrections: list[CorrectionEntry] = Field(default_factory=list)

    @property
    def has_every_job(self) -> bool:
        return self.enqueued and self.pilot is None


class OfSample(Record):
    dataset: Title
    sample_id: Title


class SampleRow(OfSample):
    """samples.jsonl, with the fields that `dataset sample` writes."""

    k: Count | None
    story: str
    question: str
    expected: str
    kind: str
    truth: str
    query: Query | None = None
    facts: tuple[Fact, ...] = ()
    genders: dict[str, Gender] = Field(default_factory=dict)
    template: str | None = None
    name_set: str | None = None
    pair_id: str | None = None
    verdict: Verdict
    possible: tuple[str, ...] = ()
    chain: tuple[Fact, ...] = ()
    proof: str = ""
    given: dict[str, Any] = Field(default_factory=dict)
    facets: dict[str, str] = Field(default_factory=dict)
    cluster: str | None = None
    closed: bool = False
    chance: Share | None = None

    @classmethod
    def of(cls, dataset: str, sample: Sample) -> Self:
        kind = KINDS[sample.kind]
        fields = {name: getattr(sample, name) for name in Sample.__slots__}
        return cls(dataset=dataset, **fields, closed=kind.closed, chance=kind.chance(sample.given))

    def as_sample(self) -> Sample:
        return Sample(**{name: getattr(self, name) for name in Sample.__slots__})

    @property
    def needs_a_plugin(self) -> bool:
        """A plug-in's scorer may run the reply that it is given, so it is never called on a bundle's word."""
        return self.kind not in KINDS.built_in


class Turn(Record):
    role: str
    content: str


class PromptRow(OfSample):
    """prompts.jsonl"""

    prompt_id: Title  # unique among its sample's prompts
    messages: list[Turn]  # empty for an imported reply whose prompt was not recorded

    def plain_messages(self) -> list[dict[str, str]]:
        return [{"role": turn.role, "content": turn.content} for turn in self.messages]


class ProgramRun(Record):
    text: str
    status: Literal["ok", "error", "timeout"]
    result: str | None = None
    output: str = ""
    error: str | None = None
    run_ms: Amount | None = None
    timeout_s: Amount


class JobRow(OfSample):
    """replies.jsonl: a job, with its reply, its program's run and its score if it has them."""

    model: Title
    strategy: Title
    repeat: Count
    prompt_id: Title
    style: Style
    params: dict[str, Any]
    max_tokens: Annotated[int, Field(ge=-1, lt=2**31)] | None = None  # -1 is `auto`
    state: State
    error: str | None = None
    account: str | None = None
    provider_model: str | None = None
    served_model: str | None = None
    received_at: Annotated[AwareDatetime, AfterValidator(_in_range)] | None = None
    response: str | None = None
    reasoning: str | None = None
    finish_reason: str | None = None
    truncated: bool = False
    cut_by: Literal["max_tokens", "output_limit", "context"] | None = None
    failure: Literal["overflow", "filtered"] | None = None
    backend: str | None = None
    refused: bool = False
    program: ProgramRun | None = None
    outcome: Outcome | None = None
    extracted: str | None = None
    reversed: bool = False
    scorer_version: Annotated[int, Field(ge=1, lt=2**15)] | None = None
    their_correct: bool | None = None
    similarity: Literal["pending", "done"] | None = None
    sbert: Similarity | None = None
    sts_roberta: Similarity | None = None
    rouge2: Similarity | None = None
    latency_ms: Amount | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    reasoning_tokens: Count | None = None
    cost_usd: Amount | None = None
    first_cost_usd: Amount | None = None
    reused_from: str | None = None
    imported_from: str | None = None

    @property
    def is_correct(self) -> bool:
        return self.outcome in CORRECT_OUTCOMES

    @model_validator(mode="after")
    def _fits_its_state(self) -> Self:
        is_done = self.state == "done"
        needed = {"outcome": is_done, "scorer_version": is_done}
        if self.state != "failed":  # a filtered or overflowed call may have left its text
            needed["response"] = self.state != "pending"
        for field, is_needed in needed.items():
            if (getattr(self, field) is not None) != is_needed:
                raise ValueError(f"A job that is {self.state} {'needs its' if is_needed else 'has no'} `{field}`.")
        if self.state in ("failed", "unscored") and self.error is None:
            raise ValueError(f"A job that is {self.state} needs its `error`.")
        return self


class ResultRow(Record):
    """results.jsonl"""

    dataset: str
    strategy: str
    model: str
    k: int | None
    all_k: bool
    accuracy: float | None
    ci_low: float | None
    ci_high: float | None
    samples: int
    clusters: int
    done: int
    correct: int
    failed: int
    unfinished: int


Entry = SampleRow | PromptRow | JobRow  # in a stream, a job comes after its sample and its prompt
