"""What a user can do about an error, a wait or a warning, where that depends on how they use the product.

The code that finds the trouble names a `Step`. A front puts it into words with its own texts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol


class Step(Enum):
    """An action that the user can take. Each front has its own sentence for it."""

    LIST_SWEEPS = auto()
    LIST_DATASETS = auto()
    SEE_SAMPLES = auto()
    SEE_AUDIT = auto()
    RENAME_OR_REPLACE = auto()
    USE_AS_SOURCE = auto()
    FINISH_ENQUEUE = auto()
    START_WORKER = auto()
    RESTART_WORKERS = auto()
    FIX_ACCOUNT = auto()
    RAISE_BUDGET = auto()
    RAISE_MAX_TOKENS = auto()
    RETRY_FAILED = auto()
    SCORE_AGAIN = auto()
    ASK_AGAIN = auto()
    CHOOSE_REPOINTED = auto()
    GIVE_PRICES = auto()
    GIVE_WORKSPACE = auto()
    USE_RESPONSES = auto()


AdviceTexts = Mapping[Step, str]  # a sentence for each step, in which {subject} stands for the advice's

# For the command line, and for the text of an exception, which a script's traceback or a log shows.
TERMINAL: AdviceTexts = {
    Step.LIST_SWEEPS: "`orchestrator status` lists the sweeps.",
    Step.LIST_DATASETS: "`orchestrator dataset list` shows them.",
    Step.SEE_SAMPLES: "`orchestrator dataset sample {subject} --format jsonl` prints its samples.",
    Step.SEE_AUDIT: "`orchestrator dataset audit` shows its verdicts.",
    Step.RENAME_OR_REPLACE: "Give another --name, or --replace.",
    Step.USE_AS_SOURCE: "Use `source: {subject}`.",
    Step.FINISH_ENQUEUE: "Enqueue or run the sweep again to store the other jobs.",
    Step.START_WORKER: "Start one with `orchestrator worker`, or `run` the sweep.",
    Step.RESTART_WORKERS: "See the workers' logs, and restart them or `run` again. Nothing that is stored is lost.",
    Step.FIX_ACCOUNT: "Fix it, then run or resume the sweep.",
    Step.RAISE_BUDGET: "Raise `budget_usd` and enqueue again to go on.",
    Step.RAISE_MAX_TOKENS: "Raise `max_tokens` and run again: only those are asked again.",
    Step.RETRY_FAILED: "`orchestrator resume {subject} --retry-failed` reopens failed jobs.",
    Step.SCORE_AGAIN: "`orchestrator rescore {subject}` scores them, with no call.",
    Step.ASK_AGAIN: "Run or enqueue the file with `--repointed ask-again` to replace them.",
    Step.CHOOSE_REPOINTED: "Pass `--repointed ask-again` to replace them, or `--repointed keep` if it is one model.",
    Step.GIVE_PRICES: "Add them under the account's `prices` (0 if it is free).",
    Step.GIVE_WORKSPACE: "Give the account `headers: {{anthropic-workspace-id: ID}}`, from Anthropic's console.",
    Step.USE_RESPONSES: "Give the account `api: responses`.",
}
# For those who typed `eval`, and so have flags and no file.
EVAL: AdviceTexts = {
    **TERMINAL,
    Step.FINISH_ENQUEUE: "Run the same command again.",
    Step.FIX_ACCOUNT: "Fix it, then run the same command again.",
    Step.RAISE_BUDGET: "Run it again with a higher `--budget` to go on.",
    Step.RAISE_MAX_TOKENS: "Run it again with a higher `--max-tokens`, or without it: only those are asked again.",
    Step.ASK_AGAIN: "Run it again with `--repointed ask-again` to replace them.",
    Step.GIVE_PRICES: "Give them with `--price IN,OUT`, in dollars a million tokens.",
    Step.GIVE_WORKSPACE: "Add `--header anthropic-workspace-id=ID`, with an id from Anthropic's console.",
    Step.USE_RESPONSES: "Add `--api responses`.",
}


@dataclass(frozen=True)
class Advice:
    step: Step
    subject: str = ""  # the sweep, data set or file that the step is about


@dataclass(frozen=True)
class Notice:
    """Something to tell the user that stops nothing."""

    message: str
    advice: Advice | None = None


class Advised(Protocol):
    """An error, a wait or a notice."""

    @property
    def message(self) -> str: ...

    @property
    def advice(self) -> Advice | None: ...


def advice_on_refusal(reason: str) -> Advice | None:
    """The advice for a refused call, if the provider's reason names a setting that the account lacks."""
    said = reason.lower()
    if "anthropic-workspace-id" in said:
        return Advice(Step.GIVE_WORKSPACE)
    if "v1/responses" in said or "responses api" in said:
        return Advice(Step.USE_RESPONSES)
    return None


def worded(trouble: Advised, advice_texts: AdviceTexts) -> str:
    """What is wrong, and then what to do."""
    if trouble.advice is None:
        return trouble.message
    sentence = advice_texts[trouble.advice.step].format(subject=trouble.advice.subject)
    return f"{trouble.message} {sentence}".lstrip()
