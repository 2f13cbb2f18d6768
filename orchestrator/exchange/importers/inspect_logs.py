"""Inspect's logs, .eval or .json, through its own reader: their layout is its own to change."""

import re
from pathlib import Path
from typing import Any

from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.errors import InputError, one_line
from orchestrator.exchange.adapters.records import as_question, is_ours
from orchestrator.exchange.importers.found import Found, Reply
from orchestrator.exchange.importers.settings import digests
from orchestrator.files.blocks import opened

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"version"\s*:\s*\d+,\s*"status"\s*:\s*"\w+",\s*"eval"\s*:')
_ZIP_START = re.compile(rb"PK\x03\x04.{26}(?:_journal/|header\.json|samples/)", re.DOTALL)
# Every other setting, including any that Inspect gains, tells one run from another.
_OF_THE_CONNECTION = re.compile(r".*(?:retries|timeout|connections)|cache|cache_prompt|batch")
_RENAMED = {"stop_seqs": "stop"}
_VERDICTS = {"C": True, "I": False, "N": False, 1: True, 0: False}
_ERROR_CHARACTERS = 400


def format_of(path: Path) -> str | None:
    with opened(path) as file:
        start = file.read(200)
    if _JSON_START.match(start):
        return "json"
    return "eval" if _ZIP_START.match(start) or path.suffix.lower() == ".eval" else None


def read(path: Path, options: QuestionOptions, model: str | None, strategy: str | None) -> Found:
    log = _read_log(path)
    task = options.name or log.eval.task.rpartition("/")[2]
    if not log.samples:
        raise InputError("This log holds no samples. Run Inspect without --no-log-samples.", str(path))
    if is_ours(log.samples[0].metadata):
        task = options.name or log.samples[0].metadata["dataset"]
    found = Found(task, options)
    if log.status != "success":
        found.notes.append(f"{path}: Inspect's run did not finish ({log.status}), so samples may be missing.")
    config = log.eval.model_generate_config.model_dump(mode="json", exclude_none=True)
    config |= log.plan.config.model_dump(mode="json", exclude_none=True)
    params = {
        _RENAMED.get(name, name): value for name, value in config.items() if not _OF_THE_CONNECTION.fullmatch(name)
    }
    settings = digests(params | _set_up(log))
    series = {
        "model": model or log.eval.model,
        "provider_model": log.eval.model.partition("/")[2] or None,
        "strategy": strategy or _strategy_of(log),
        "params": {name: value for name, value in params.items() if name != "system_message"},
    }
    if any(sample.choices for sample in log.samples) and not options.labels:
        found.options = options.model_copy(update={"labels": "letter"})
    for number, sample in enumerate(log.samples, 1):
        where = f"{path}, sample {sample.id}:{number}"
        messages = [{"role": turn.role, "content": turn.text} for turn in sample.messages]
        answered = [index for index, turn in enumerate(sample.messages) if turn.source == "generate"]
        prompt = messages[: answered[-1]] if answered else messages
        reply = Reply(where, series | _job(sample), prompt, sample.epoch, f"inspect {sample.id}", settings)
        found.add(task, str(path), _question(sample, where), reply)
    scorers = list(dict.fromkeys(name for sample in log.samples for name in sample.scores or ()))
    if len(scorers) > 1:
        found.notes.append(f"{path}: Inspect's verdicts are those of its first scorer, {scorers[0]}.")
    return found


def _set_up(log: Any) -> dict[str, Any]:
    """All that can change a reply, besides the settings of the call itself."""
    fields = ("model", "model_base_url", "model_args", "model_roles", "task_args", "task_version")
    limits = {name: value for name, value in log.eval.config.model_dump().items() if name.endswith("_limit")}
    solvers = [(step.solver, step.params) for step in log.plan.steps]
    return {**log.eval.model_dump(mode="json", include=set(fields)), **limits, "solver": solvers}


def _read_log(path: Path) -> Any:
    try:
        from inspect_ai.log import read_eval_log
    except ImportError:
        advice = "Install it with `pip install 'infersweep[inspect]'`, or `pip install inspect-ai`."
        raise InputError(f"This is a log of Inspect, and only its own reader opens it. {advice}", str(path)) from None
    form: Any = format_of(path)
    try:
        # An absolute path, since it would fetch a name that looks like an address.
        return read_eval_log(str(path.absolute()), resolve_attachments="core", format=form)
    except Exception as error:  # its reader documents none
        raise InputError(f"Inspect cannot read this log. {one_line(error)}", str(path)) from None


def _strategy_of(log: Any) -> str:
    if is_ours(log.samples[0].metadata):
        return str(log.samples[0].metadata["strategy"])
    for step in log.plan.steps:
        if step.solver.rpartition("/")[2] == "chain_of_thought" or step.params.get("cot"):
            return "cot"
    return "direct"


def _question(sample: Any, where: str) -> dict[str, Any]:
    if is_ours(sample.metadata):
        return as_question(sample.metadata)
    question = sample.input
    if not isinstance(question, str):
        question = next((turn.text for turn in reversed(question) if turn.role == "user"), "")
    targets = [sample.target] if isinstance(sample.target, str) else list(sample.target)
    if not any(targets):
        raise InputError("This sample has no target, so its reply cannot be scored.", where)
    cells = {"id": str(sample.id), "question": question, "answer": targets if len(targets) > 1 else targets[0]}
    if sample.choices:
        if len(targets) > 1:
            raise InputError("This sample needs several options to be chosen together, which is not scored.", where)
        cells["choices"] = list(sample.choices)
    k = (sample.metadata or {}).get("k")
    if type(k) is int and k > 0:
        cells["k"] = str(k)
    return cells


def _job(sample: Any) -> dict[str, Any]:
    output = sample.output
    if not output.choices or output.error or sample.error:
        cause = sample.error.message if sample.error else output.error or "Inspect recorded no reply."
        return {"error": _last_line(cause) or "Inspect recorded an error."}
    first = output.choices[0]
    parts = [] if isinstance(first.message.content, str) else first.message.content
    thoughts = [part.reasoning for part in parts if part.type == "reasoning" and not part.redacted]
    score = next(iter((sample.scores or {}).values()), None)
    job = {
        "response": output.completion,
        "reasoning": "\n".join(thoughts) or None,
        "finish_reason": first.stop_reason,
        "truncated": first.stop_reason in ("max_tokens", "model_length"),
        "refused": first.stop_reason == "content_filter",
        "served_model": output.model or None,
        "latency_ms": output.time and 1000 * output.time,
        "their_correct": _VERDICTS.get(score.value) if score and isinstance(score.value, str | int | float) else None,
    }
    if output.usage:
        job |= {name: getattr(output.usage, name) for name in ("input_tokens", "output_tokens", "reasoning_tokens")}
        job["input_tokens"] += _cached_tokens(output.usage)
    return job


def _cached_tokens(usage: Any) -> int:
    """The cached tokens that `input_tokens` leaves out. Where the total shows that it has them, there are none."""
    if usage.total_tokens == usage.input_tokens + usage.output_tokens:
        return 0
    return int((usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0))


def _last_line(error: str) -> str:
    """Inspect records the repr of an exception, whose earlier lines quote the request and its headers."""
    line = error.strip().replace("\\n", "\n").rpartition("\n")[2]
    return line.replace("\\'", "'")[-_ERROR_CHARACTERS:]
