"""One reply, with its answer and its first false step marked, and the family that it is about."""

from functools import partial
from typing import cast

from orchestrator.advice import worded
from orchestrator.analysis.diagnosing import Case, is_long
from orchestrator.analysis.jobs import JobRow
from orchestrator.app.failed_jobs import remedy
from orchestrator.model.steps import Drawing, Step, chain_of_thought
from orchestrator.reporting.names import METRIC_NAMES
from orchestrator.reporting.render.figures import image_source
from orchestrator.units import response_time, without_middle
from orchestrator.web.advice import WEB
from orchestrator.web.pages.conversations import open_in_playground
from orchestrator.web.pages.loading import Panel
from orchestrator.web.pages.widgets import Text, Tone, box, button, folded, notice, passage, tag

_SHOWN_CHARACTERS = 20_000


def outcome_tag(row: JobRow) -> None:
    tone: Tone = "bad" if row["outcome"] else "warn"
    tag((row["outcome"] or row["state"]).replace("_", " "), "good" if row["correct"] else tone)


def trouble(row: JobRow) -> None:
    if row["error"]:
        notice(row["error"], "bad")
    if row["state"] == "unscored":
        notice(worded(remedy(row["sweep"], row["state"]), WEB), "busy")


def false_step_of(row: JobRow, case: Case) -> Step | None:
    return case.steps(row)[row["false_step_number"] - 1] if row["false_step_number"] else None


def reply(row: JobRow, case: Case, false_step: Step | None) -> None:
    """A long reply's steps are checked when the reader asks."""

    def show_checked(checked: JobRow) -> None:
        _texts(checked, case, false_step_of(checked, case))
        if not checked["false_step"]:
            Text(f"No false step was found, of {len(checked['steps'] or ()):,} that could be read.", "muted small")

    def check() -> None:
        panel.load(lambda: cast(JobRow, {**row, **case.fields(row, every_reply=True)}), show_checked, "Checking…")

    with Panel() as panel:
        _texts(row, case, false_step)
        if is_long(row) and row["style"] != "pot" and case.has_steps:
            with box("line"):
                button("Check its steps", check, "rule", "quiet")


def _texts(row: JobRow, case: Case, false_step: Step | None) -> None:
    before_reply = len(chain_of_thought(row["reasoning"], row["response"])) - len(row["response"] or "")
    _highlighted("Reasoning", row["reasoning"], false_step, 0)
    _highlighted("Reply", row["response"], false_step, before_reply)
    if false_step:
        heading = f"The first false step: number {row['false_step_number']:,}, {false_step.cause or 'no cause given'}"
        instead = f" The facts give: {false_step.instead}" if false_step.instead else ""
        passage(heading, f"{false_step.claim}.{instead}", "prose")
        _draw(case.drawing(false_step), folded_as="Draw it")
    passage("Program", cut(row["program"]))
    passage("Program's output", cut(row["program_output"] or None))
    passage("Program's result", cut(row["program_result"]))
    passage("Program's error", cut(row["program_error"]))
    passage("Extracted answer", row["outcome"] and (row["extracted"] or "none"), "prose text-weight-medium")
    passage("Kind of wrong answer", row["wrong_kind"], "prose")


def measurements(row: JobRow) -> None:
    figures = [name for name in (row["dataset"], row["account"], row["served_model"]) if name]
    if row["reused_from"]:
        figures.append(f"reused from {row['reused_from']}")
    if row["imported_from"]:
        figures.append(f"imported from {row['imported_from']}")
    if row["latency_ms"] is not None:
        figures.append(response_time(row["latency_ms"]))
    if row["output_tokens"] is not None:
        figures.append(f"{row['input_tokens']} tokens in, {row['output_tokens']} out")
    if row["truncated"]:
        figures.append("met the token limit")
    measured = dict(row)
    figures += [f"{label} {measured[key]:.2f}" for key, label in METRIC_NAMES.items() if measured[key] is not None]
    settings = {"models": [row["model"]], **{key: row["params"].get(key) for key in ("temperature", "max_tokens")}}
    with box("line"):
        Text(" · ".join(figures), "muted small fill")
        opening = partial(open_in_playground, row["sample_id"], row["prompt"], row["truth"], **settings)
        button("Open in playground", opening, "chat_bubble_outline", "quiet")


def _highlighted(label: str, text: str | None, step: Step | None, offset: int) -> None:
    """`offset` is where the text starts in the chain of thought."""
    if not text or step is None or not 0 <= step.start - offset < len(text):
        passage(label, cut(text))
        return
    start, end = step.start - offset, step.end - offset
    with box("stack tight"):
        Text(label, "muted small")
        with box("code").props("tabindex=0"):
            Text(cut(text[:start]) or "", tag="span")
            Text(text[start:end], tag="mark")
            Text(cut(text[end:]) or "", tag="span")


def family(case: Case) -> None:
    _draw(case.drawing(None))


def _draw(drawing: Drawing | None, folded_as: str = "") -> None:
    if drawing is None:
        return
    with folded(folded_as) if folded_as else box("stack tight"):
        Text(drawing.caption, "muted small")
        with box("scroll-x").props("tabindex=0"):
            box("family", "img").props.update({"src": image_source(drawing.svg.encode()), "alt": drawing.caption})


def cut(text: str | None) -> str | None:
    return text and without_middle(text, _SHOWN_CHARACTERS, "more characters are in the download")
