"""What `check` found, as blocks: a verdict with its evidence for each model, and one table for several."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from orchestrator.reporting.blocks import Block, Column, Finding, Table
from orchestrator.reporting.formats import COUNT, DOLLARS, NAME, TEXT, percent
from orchestrator.stats.check import Change, Comparison
from orchestrator.units import counted, dollars, without_middle

_LONGEST_QUESTION = 200
_CHANGE_NAMES = {
    "length": "reply length",
    "shortest_length": "length of short replies",
    "prompt_tokens": "prompt tokens",
    "served_id": "served id",
    "unanswered": "replies with no answer",
}


@dataclass(frozen=True)
class Flip:
    """A prompt that one of the two got right, and the other wrong."""

    dataset: str
    sample_id: str
    question: str
    expected: str
    reference_answer: str | None
    answer: str | None


@dataclass(frozen=True)
class Checked:
    model: str
    reference: str
    reference_model: str
    sweep: str
    comparison: Comparison
    margin: float
    calls: int
    failed: int
    cost_usd: float | None
    shortfall: str | None  # why it is undecided
    flips: list[Flip]

    @property
    def verdict(self) -> str:
        return self.comparison.verdict

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields.pop("comparison") | fields  # type: ignore[no-any-return]

    def sentence(self) -> str:
        against = f"{self.reference_model} in {self.reference}"
        bound = f"not worse by {100 * self.margin:g} points or more"
        said = {
            "same": f"same. It shows no sign of change from {against}, and is {bound}.",
            "changed": f"changed. It differs from {against}, but is {bound}.",
            "better": f"better than {against}.",
            "worse": f"worse than {against}.",
            "undecided": f"undecided against {against}, because {self.shortfall}. That is no pass.",
        }
        sentences = [f"{self.model}: {said[self.verdict]}"]
        found = self.comparison
        if found.accuracy is not None and found.difference is not None:
            theirs = percent(found.accuracy - found.difference)
            sentences.append(f"It scores {percent(found.accuracy)} where the reference scores {theirs}: {_gap(self)}.")
        sentences += map(_change, found.changes)
        failed = f", and {self.failed:,} more failed" if self.failed else ""
        cost = f" for {dollars(self.cost_usd)}" if self.cost_usd else ""
        return " ".join([*sentences, f"That took {counted(self.calls, 'call')}{cost}{failed}."])


def check_blocks(found: Sequence[Checked]) -> Iterator[Block]:
    if len(found) > 1:
        columns = [
            Column("Model", NAME, "model"),
            Column("Verdict", TEXT, "verdict"),
            Column("Accuracy", TEXT, _gap),
            Column(
                "Also differs",
                TEXT,
                lambda each: ", ".join(_CHANGE_NAMES[c.kind] for c in each.comparison.changes) or "-",
            ),
            Column("Calls", COUNT, "calls"),
            Column("Cost", DOLLARS, "cost_usd"),
        ]
        yield Table.of(f"Against {found[0].reference}", "", found, columns, link=lambda each: {})
    for each in found:
        yield Finding("check", each)
        if each.flips:
            columns = [
                Column("Sample", NAME, "sample_id"),
                Column("Question", TEXT, lambda flip: without_middle(flip.question, _LONGEST_QUESTION, "…")),
                Column("Right", TEXT, "expected"),
                Column("Reference", TEXT, lambda flip: flip.reference_answer or "no answer"),
                Column("Model", TEXT, lambda flip: flip.answer or "no answer"),
            ]
            caption = f"`orchestrator export {each.sweep}` has every reply."
            yield Table.of(f"Answers of {each.model} that flipped", caption, each.flips, columns, link=lambda flip: {})


def _gap(checked: Checked) -> str:
    found = checked.comparison
    if found.difference is None or found.ci_low is None or found.ci_high is None:
        return "-"
    return f"{100 * found.difference:+.1f} points ({100 * found.ci_low:+.1f} to {100 * found.ci_high:+.1f})"


def _change(change: Change) -> str:
    now, before = change.model, change.reference
    if change.kind == "served_id":
        return f"The server calls it '{now}', not '{before}'."
    if change.kind == "unanswered":
        return f"{now:.0%} of its replies are cut or give no answer, against {before:.0%}."
    if change.kind == "length":
        return f"A typical reply has {counted(round(float(now)), 'token')}, against {before:,.0f}."
    if change.kind == "shortest_length":
        return f"The shortest replies have about {counted(round(float(now)), 'token')}, against {before:,.0f}."
    return f"The same prompts count as {now:,.0f} tokens, against {before:,.0f}: another chat template or tokenizer."
