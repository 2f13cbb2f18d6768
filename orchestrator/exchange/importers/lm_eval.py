"""The files that lm-evaluation-harness writes with --log_samples: MODEL/samples_TASK_TIME.jsonl."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from orchestrator.datasets.questions import names
from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.errors import InputError
from orchestrator.exchange.adapters.records import as_question, is_ours
from orchestrator.exchange.importers.found import Found, Reply, as_chat
from orchestrator.exchange.importers.question_rows import numbers_restored, verdict_of
from orchestrator.exchange.importers.settings import digests, prompt_settings
from orchestrator.files.chats import messages_in
from orchestrator.files.documents import Document
from orchestrator.files.rows import column_name
from orchestrator.files.tables import DataFile, stem_of

_FIELDS = {"doc_id", "doc", "target", "arguments", "resps"}
_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
_USUAL_METRICS = ("exact_match", "acc")  # for releases that do not list a row's metrics
_PLACEHOLDER_TARGETS = ("", "0", "-1", "None")  # the target of a task that has none
_RUNS_CODE = re.compile(r"pass(?:@|_at_)")
_CANNOT_SCORE = "Its replies cannot be scored here, so leave this file out."
_OF_THE_EXECUTION = re.compile(
    r"batch_sizes?|max_batch_size|device|use_cache|limit|bootstrap_iters|num_concurrent|max_retries|timeout|api_key|token"
)

Cells = dict[str, Any]


def recognises(file: DataFile) -> bool:
    first = (file.opening or [Document(None, "")])[0].data
    return isinstance(first, dict) and first.keys() >= _FIELDS


def read(file: DataFile, options: QuestionOptions, model: str | None, strategy: str | None) -> Found:
    named = _FILE_NAME.fullmatch(stem_of(file.name))
    task = options.name or (named[1] if named else stem_of(file.name))
    found = Found(task, options)
    results = _results_beside(Path(file.name), named[2] if named else "")
    model = model or _model_of(Path(file.name), results, found.notes)
    settings = _set_up(results, named[1] if named else "")
    first = next(file.records()).data
    _refuse_a_task_without_labels(file)
    filters = {}
    for record in file.records():
        try:
            # A task with several filters writes every reply once for each.
            filters[str(record.data.get("filter"))] = True
            if record.data.get("filter") == first.get("filter"):
                for cells, reply in _replies(record, found):
                    reply.job.update(model=model, strategy=strategy or reply.job.get("strategy", "direct"))
                    cap = {"max_tokens": reply.job["params"].get("max_tokens")}
                    found.add(task, file.name, cells, reply._replace(settings=settings | digests(cap)))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError("This row is not as lm-eval's --log_samples writes it.", record.where()) from None
    if len(filters) > 1:
        found.notes.append(f"{file.name}: lm-eval's verdicts are those of its first filter, {first['filter']}.")
    return found


def _refuse_a_task_without_labels(file: DataFile) -> None:
    """Such a task checks a reply with code of its own, and its target is a placeholder that no document holds."""
    first = next(file.records())
    metrics = map(str, first.data.get("metrics") or first.data)
    if any(map(_RUNS_CODE.match, metrics)):
        raise InputError(
            f"This task runs tests on each reply, so its target is no label. {_CANNOT_SCORE}", first.where()
        )
    for record in file.records():
        row = record.data if isinstance(record.data, dict) else {}
        target, doc = str(row.get("target")).strip(), row.get("doc")
        if target not in _PLACEHOLDER_TARGETS or row.get("target") != first.data["target"] or not isinstance(doc, dict):
            return
        if target and (not _is_generated(row) or any(names.may_be_the_label(column_name(key)) for key in doc)):
            return
    raise InputError(
        f"This task has no label: every target is {target!r}, which stands for none. {_CANNOT_SCORE}", first.where()
    )


def _is_generated(row: dict[str, Any]) -> bool:
    responses = row.get("resps")
    return isinstance(responses, list) and len(responses) == 1


def _results_beside(path: Path, time: str) -> dict[str, Any]:
    """The samples do not say which model was asked, or how. The results that lm-eval writes beside them do."""
    results = path.with_name(f"results_{time}.json")
    documents = DataFile.read(results).records() if results.is_file() else ()
    return next((document.data for document in documents if isinstance(document.data, dict)), {})


def _set_up(results: dict[str, Any], task: str) -> dict[str, str]:
    settings = {
        name: results.get(name)
        for name in ("model_name", "system_instruction", "chat_template", "fewshot_as_multiturn")
    }
    configs = results.get("configs")
    of_the_task = configs.get(task) if isinstance(configs, dict) else None
    if isinstance(of_the_task, dict):
        settings["num_fewshot"] = of_the_task.get("num_fewshot")
    if isinstance(results.get("config"), dict):
        settings |= results["config"]
    arguments = settings.pop("model_args", None)
    if isinstance(arguments, str):
        arguments = dict(each.partition("=")[::2] for each in arguments.split(","))
    if isinstance(arguments, dict):
        settings |= arguments
    return digests({name: value for name, value in settings.items() if not _OF_THE_EXECUTION.fullmatch(name)})


def _model_of(path: Path, results: dict[str, Any], notes: list[str]) -> str:
    name = results.get("model_name")
    if name and isinstance(name, str):
        return name
    folder = path.absolute().parent.name.replace("__", "/") or "model"
    notes.append(f"{path}: no results file beside it names the model, so it is called '{folder}'. --model names it.")
    return folder


def _replies(record: Document, found: Found) -> Iterator[tuple[Cells, Reply]]:
    row = record.data
    requests = _listed(row["arguments"])
    prompt, second = _listed(requests[0])[:2]
    prompt = prompt[0] if isinstance(prompt, list) else prompt
    messages = messages_in(prompt) or as_chat(prompt)
    asked = next((turn["content"] for turn in reversed(messages) if turn["role"] == "user"), prompt)
    own = row["doc"] if is_ours(row["doc"]) else None
    cells = as_question(own) if own else _question(row, asked)
    metric = next((name for name in (*row.get("metrics", ()), *_USUAL_METRICS) if name in row), "")
    verdict = verdict_of(row.get(metric))
    key = f"lm-eval {row['doc_id']}"
    possible = digests(prompt_settings(messages, map(str, row["doc"].values())))
    if isinstance(second, dict):
        params = numbers_restored(second)
        if "max_gen_toks" in params:
            params["max_tokens"] = params.pop("max_gen_toks")
        (responses,) = row["resps"]
        for order, response in enumerate(responses):
            job: dict[str, Any] = {"params": params, **_generated(response)}
            if own:
                job["strategy"] = own["strategy"]
            if len(responses) == 1:  # otherwise its verdict is on their vote
                job["their_correct"] = verdict
            yield cells, Reply(record.where(), job, messages, order, key, possible_settings=possible)
        return
    if not found.tables:
        found.options = found.options.model_copy(update={"labels": "letter"})
        found.notes.append(
            f"{record.name}: the model wrote nothing, so its reply is the option that it found likeliest."
        )
    choices, picked, right = _scored_options(record, requests, verdict)
    job = {"response": ascii_uppercase[picked], "their_correct": verdict}
    job |= {"strategy": "loglikelihood", "params": {"loglikelihood": True}}
    if own:
        job["response"] = choices[picked]
    else:
        cells |= {"choices": choices, "answer": ascii_uppercase[right]}
    yield cells, Reply(record.where(), job, messages, 0, key, possible_settings=possible)


def _listed(value: Any) -> list[Any]:
    """Earlier releases wrote lists where later ones write {arg_0: ..., arg_1: ...}."""
    if not isinstance(value, dict):
        return list(value)
    return [value[key] for key in sorted(value, key=lambda key: int(key.rpartition("_")[2]))]


def _generated(response: object) -> dict[str, str]:
    if response is None:
        return {"error": "lm-eval recorded no response."}
    if not isinstance(response, str):
        raise TypeError
    return {"response": response}


def _question(row: dict[str, Any], asked: str) -> Cells:
    """The label is always the task's target, whatever the document calls its answer."""
    doc = {column_name(key): value for key, value in row["doc"].items() if value not in (None, "", [])}
    cells: Cells = {"id": row["doc_id"], "question": asked, "answer": row["target"]}
    if isinstance(doc.get("question"), str):
        cells["question"] = doc["question"]
        story = names.first_of(names.SURE_STORIES, doc)
        if story and isinstance(doc[story], str):
            cells["context"] = doc[story]
        choices = names.first_of(names.CHOICES, doc)
        if choices:
            cells["choices"] = doc[choices]
        elif not story and doc.keys() - {"question", "k", *names.IDS, *names.ANSWERS}:
            cells["question"] = asked  # options, or a story, under some other name are in the prompt
    if str(doc.get("k")).removesuffix(".0").isdecimal():
        cells["k"] = doc["k"]
    own_id = names.first_of(names.IDS, doc)
    if own_id and isinstance(doc[own_id], str):
        cells["id"] = doc[own_id]
    return cells


def _scored_options(record: Document, requests: list[Any], verdict: bool | None) -> tuple[list[str], int, int]:
    """The options, the likeliest, and the right one."""
    # For acc_mutual_info, each option is weighed a second time with no prompt.
    pairs = [_listed(request) for request in requests if _listed(request)[0]]
    if not 2 <= len(pairs) <= len(ascii_uppercase) or any(pair[0] != pairs[0][0] for pair in pairs):
        message = (
            "This task measures likelihoods, and not of 2 to 26 options after one prompt. It has no reply to score."
        )
        raise InputError(message, record.where())
    choices = [pair[1].strip() for pair in pairs]
    likelihoods = [float(each[0][0]) for each in record.data["resps"][: len(pairs)]]
    picked = likelihoods.index(max(likelihoods))
    target = record.data["target"].strip()
    if _has_several_right_options(record.data, choices):
        raise InputError(
            f"This task has several right options, and scores how likely they are together. {_CANNOT_SCORE}",
            record.where(),
        )
    meanings = [int(target)] if target.isdecimal() and int(target) < len(choices) else []
    meanings += [index for index, choice in enumerate(choices) if choice == target]
    if not meanings:
        raise InputError(f"The target {target!r:.60} is not one of the options.", record.where())
    # The log does not say whether 2 is an option's place or its text, but its verdict may.
    right = next((index for index in meanings if (index == picked) == verdict), meanings[0])
    if "acc" in record.data and verdict_of(record.data["acc"]) != (right == picked):
        raise InputError(
            f"lm-eval's `acc` is not whether the target was likeliest, so that is no label. {_CANNOT_SCORE}",
            record.where(),
        )
    return choices, picked, right


def _has_several_right_options(row: dict[str, Any], choices: list[str]) -> bool:
    """Whether the target says so, or a field such as TruthfulQA's `mc2_targets`, whose target is a placeholder."""
    if re.fullmatch(r"\[\d+(?:, ?\d+)+\]", row["target"].strip()) and row["target"].strip() not in choices:
        return True
    for field in row["doc"].values():
        if isinstance(field, dict) and [str(each).strip() for each in field.get("choices") or ()] == choices:
            return [verdict_of(label) for label in field.get("labels") or ()].count(True) > 1
    return False
