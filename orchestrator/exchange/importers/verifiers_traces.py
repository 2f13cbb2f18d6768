"""The traces.jsonl that verifiers 0.4 writes of our taskset."""

from typing import Any

from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.errors import InputError
from orchestrator.exchange.adapters.records import as_question, is_ours
from orchestrator.exchange.importers.found import Found, Reply
from orchestrator.exchange.importers.question_rows import numbers_restored
from orchestrator.exchange.importers.settings import digests
from orchestrator.files.tables import DataFile


def recognises(file: DataFile) -> bool:
    first = file.opening[0].data if file.opening else None
    return isinstance(first, dict) and first.keys() >= {"env", "task", "traces"}


def read(file: DataFile, options: QuestionOptions, model: str | None, strategy: str | None) -> Found:
    found = Found(options.name or "", options)
    for episode in file.records():
        where = episode.where()
        try:
            record = episode.data["task"]["data"].get("record")
            if not is_ours(record):
                raise InputError("This is another taskset's trace. Only infersweep-taskset says what is right.", where)
            dataset = options.name or record["dataset"]
            found.name = found.name or dataset
            if not episode.data["traces"]:
                found.notes.append(f"{file.name}: some rollouts never started, so their samples are missing.")
            for trace in episode.data["traces"]:
                reply = _reply(trace, where, model, strategy or record["strategy"])
                found.add(dataset, file.name, as_question(record), reply)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError("This row is not as verifiers 0.4 writes it.", where) from None
    return found


def _reply(trace: dict[str, Any], where: str, model: str | None, strategy: str) -> Reply:
    config = trace["agent"]["config"]
    sampling = numbers_restored(config.get("sampling") or {})
    params = {name: value for name, value in sampling.items() if value is not None}
    job = {"model": model or config["model"], "provider_model": config["model"], "strategy": strategy, "params": params}
    messages = [node["message"] for node in trace["nodes"]]
    answers = [node["message"] for node in trace["nodes"] if node.get("sampled")]
    if len(answers) > 1 or trace.get("tools"):
        raise InputError("This model had tools or several turns, so the reply is not its own answer.", where)
    prompt = [{"role": each["role"], "content": each["content"]} for each in messages if each not in answers]
    set_up = {"base_url": (config.get("client") or {}).get("base_url"), "model": config["model"]}
    set_up["system_prompt"] = trace["task"]["data"].get("system_prompt")
    settings = digests(params | set_up)
    if not answers:
        errors = [error["message"] for error in trace.get("errors", ())]
        return Reply(
            where, job | {"error": errors[-1] if errors else "verifiers recorded no reply."}, prompt, settings=settings
        )

    call = [call for call in trace["calls"] if not call.get("error")][-1]
    verdict = trace["metrics"].get("correct")
    job |= {
        "response": answers[0].get("content") or "",
        "reasoning": answers[0].get("reasoning_content"),
        "finish_reason": call.get("finish_reason"),
        "truncated": call.get("finish_reason") == "length",
        "latency_ms": 1000 * (float(call["time"]["end"]) - float(call["time"]["start"])),
        "their_correct": None if verdict is None else float(verdict) == 1,
    }
    if usage := call.get("usage"):
        job["input_tokens"] = int(usage["prompt_tokens"]) + int(usage.get("cached_input_tokens") or 0)
        job["output_tokens"] = int(usage["completion_tokens"])
        job["reasoning_tokens"] = usage.get("reasoning_tokens")
    return Reply(where, job, prompt, settings=settings)
