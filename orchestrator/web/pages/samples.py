"""A data set's samples, the solver's verdicts on them, and its audit."""

from functools import partial
from typing import Any

from orchestrator.app.samples import Shown
from orchestrator.datasets.audit import VERDICTS
from orchestrator.model.sample import Sample
from orchestrator.web.pages.conversations import open_in_playground
from orchestrator.web.pages.widgets import Text, Tone, box, button, grid, tag

VERDICT_TONES: dict[str, Tone] = {"proved": "good", "ambiguous": "warn", "wrong": "bad", "contradictory": "bad"}

_AUDIT_ABOUT = (
    "The solver checks each label against the story's recorded facts. Proved: they allow no other answer. Ambiguous: "
    "they allow others. Wrong: they rule it out. Contradictory: they cannot all hold. Shorter: a chain of fewer than k "
    "facts gives the answer."
)


def answer_and_verdict(sample: Sample) -> None:
    with box("line"):
        Text(f"Answer: {sample.truth}", "prose")
        tag(sample.verdict, VERDICT_TONES.get(sample.verdict, ""))
    if sample.proof:
        Text(sample.proof, "muted small prose")


def playground_button(shown: Shown) -> None:
    opening = partial(open_in_playground, shown.sample.sample_id, shown.prompt, shown.sample.truth)
    button("Open in playground", opening, "chat_bubble_outline", "quiet")


def sample_item(shown: Shown) -> None:
    sample = shown.sample
    with box("stack tight"):
        with box("line"):
            Text(
                f"{shown.dataset} · {sample.sample_id}" + (f" · k = {sample.k}" if sample.k else ""), "muted small fill"
            )
            playground_button(shown)
        if sample.story:
            Text(sample.story, "prose")
        Text(sample.question, "prose text-weight-medium")
        answer_and_verdict(sample)


def audit_table(rows: list[dict[str, Any]]) -> None:
    if all(row["unchecked"] == row["samples"] for row in rows):
        Text("No sample records the facts of its story, so no label can be checked.", "muted")
        return
    counts = [name for name in ("samples", *VERDICTS, "shorter") if name == "proved" or any(row[name] for row in rows)]
    total = {"dataset": "all", "k": "all", **{name: sum(row[name] for row in rows) for name in counts}}
    has_several_datasets = len({row["dataset"] for row in rows}) > 1
    headers = ["k", *map(str.capitalize, counts)]
    if has_several_datasets:
        headers.insert(0, "Data set")
    lines = []
    for row in (*rows, total):
        line = [str(row["k"] or "none"), *(f"{row[name]:,}" for name in counts)]
        if has_several_datasets:
            line.insert(0, row["dataset"])
        lines.append(line)
    grid(headers, lines, [header not in ("Data set", "k") for header in headers])
    Text(_AUDIT_ABOUT, "muted small")
