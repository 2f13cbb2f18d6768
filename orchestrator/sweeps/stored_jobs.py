"""What the database already holds of a sweep's jobs, and why an edit drops or adds the others."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from orchestrator.advice import Advice, Notice, Step

Repointed = Literal["keep", "ask-again"]  # what becomes of the replies that another provider id or server gave
Action = Literal["keep", "reuse", "buy", "leave", "drop"]
CellKey = tuple[str, str, str, int | None]  # model, data set, strategy and k

# By action and by what differs between the file and the stored jobs.
REASONS: dict[tuple[Action, str], str] = {
    ("keep", "same"): "answered before",
    ("keep", "renamed"): "answered before, under another name",
    ("keep", "restored"): "answered before, by the same provider id",
    ("leave", "failed"): "failed before, and not retried unless you ask",
    ("buy", "unanswered"): "not answered yet",
    ("buy", "provider_id"): "answered by another provider id or server",
    ("buy", "model"): "a new model",
    ("buy", "max_tokens"): "max_tokens changed, and the stored reply does not serve",
    ("buy", "repeats"): "more repeats",
    ("buy", "params"): "its parameters changed",
    ("buy", "strategy"): "a new strategy",
    ("buy", "prompt"): "the prompt changed",
    ("buy", "samples"): "new samples",
    ("drop", "provider_id"): "answered by another provider id or server",
    ("drop", "model"): "the model was removed",
    ("drop", "max_tokens"): "max_tokens changed",
    ("drop", "repeats"): "fewer repeats",
    ("drop", "params"): "its parameters changed",
    ("drop", "strategy"): "the strategy was removed",
    ("drop", "prompt"): "the prompt changed",
    ("drop", "samples"): "the samples were removed",
}


@dataclass(frozen=True)
class Change:
    """Dropped jobs are those with a reply. They leave the results, and stay stored."""

    model: str
    action: Action
    reason: str
    jobs: int


class Origin(NamedTuple):
    provider_model: str
    address: str | None  # None for an imported reply, which may have come from any

    def is_among(self, others: Iterable["Origin"]) -> bool:
        addresses = {other.address for other in others if other.provider_model == self.provider_model}
        return bool(addresses) and (self.address is None or not addresses.isdisjoint({self.address, None}))


@dataclass(frozen=True)
class Repointing:
    model: str
    was: list[str]  # provider ids that gave replies, and that its name no longer points at
    now: list[str]
    replies: int

    @classmethod
    def between(cls, model: str, was: Sequence[Origin], now: Sequence[Origin], replies: int) -> Self:
        """Each id is given with its server where the ids alone do not show the change."""
        shows_servers = not {each.provider_model for each in was}.isdisjoint(each.provider_model for each in now)

        def named(origins: Sequence[Origin]) -> list[str]:
            if shows_servers:
                return sorted({f"{each.provider_model} at {each.address}" for each in origins})
            return sorted({each.provider_model for each in origins})

        return cls(model, named(was), named(now), replies)

    @property
    def message(self) -> str:
        return (
            f"{self.model} now points at {' and '.join(self.now)}, but {self.replies:,} of its stored replies came "
            f"from {' and '.join(self.was)}."
        )

    def notice(self, choice: Repointed | None) -> Notice:
        if choice is None:
            return Notice(self.message, Advice(Step.CHOOSE_REPOINTED))
        if choice == "ask-again":
            return Notice(f"{self.message} They leave the results, and their prompts are asked again.")
        return Notice(f"{self.message} They are kept, and count towards its score.", Advice(Step.ASK_AGAIN))


@dataclass(frozen=True)
class CellMeans:
    """The jobs of one cell that have ended. The means are of its replies, and None where they are not known."""

    model: str
    dataset: str
    strategy: str
    k: int | None
    replies: int
    correct: int
    truncated: int
    failed: int
    overflowed: int
    input_tokens: float | None
    output_tokens: float | None
    latency_s: float | None
    cost_usd: float | None


@dataclass(frozen=True)
class StoredJobs:
    """The default is a database that holds nothing of use."""

    settled: Counter[CellKey] = field(default_factory=Counter)  # jobs that need no call
    reusable: Counter[CellKey] = field(default_factory=Counter)  # more that `reuse: true` would settle
    reusable_from: list[str] = field(default_factory=list)
    reusable_at_least: bool = False  # only the first prompts were compared
    changes: list[Change] = field(default_factory=list)
    repointings: list[Repointing] = field(default_factory=list)
    spent_usd: float = 0
    warnings: list[str] = field(default_factory=list)
    measured: list[CellMeans] = field(default_factory=list)  # this and `has_stopped` are for adaptive sweeps
    has_stopped: bool = False
