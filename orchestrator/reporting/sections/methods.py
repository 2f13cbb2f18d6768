"""What was done, from what the sweep stored, in the words of a paper."""

from collections.abc import Iterator, Mapping
from datetime import UTC
from typing import Any

import orjson

from orchestrator.analysis.design import Setup, design
from orchestrator.analysis.efforts import variants
from orchestrator.analysis.results import Results
from orchestrator.exchange.privacy import without_folders
from orchestrator.model.dialect import CONSTRAINT
from orchestrator.model.kind import KINDS
from orchestrator.model.source import SOURCES
from orchestrator.reporting.blocks import Block, Finding
from orchestrator.reporting.common import has_several_k, sample_range
from orchestrator.reporting.findings import Statement
from orchestrator.reporting.formats import COUNT_RANGE
from orchestrator.reporting.section import Section, Subject
from orchestrator.sweeps.auto_cap import AUTO
from orchestrator.sweeps.private_params import LEFT_OUT, public_params
from orchestrator.units import counted, grouped, in_words

_STYLES = {
    "direct": "the answer alone",
    "free": "a final answer, after any reasoning that the model chose to do",
    "cot": "a chain of thought",
    "pot": "a Python program, which was then run",
}
_MOST_KS_LISTED = 8
_LONGEST_VALUE = 60
_K = "The depth of a problem, k, is the number of stated facts that must be chained to reach its answer."
_SCORING = (
    "A reply is right if its conclusion is the label or an equivalent of it. A reply with no answer counts as wrong, "
    "and a call that failed as neither. Accuracies have 95% Wilson intervals on the effective sample size of a "
    "clustered standard error, with samples that share a story in one cluster. Differences are paired by sample, and "
    "readings and ranks are corrected by Holm's method."
)
_HORIZON = (
    "A horizon is the k at which accuracy falls through 50%, or through half way from chance to 100% where guessing "
    "scores well. It is the median of a posterior over falling curves of accuracy against log k, which need only fit "
    "near the crossing, and its interval is the central 95%. Where the median lies outside the k that were asked, "
    "only its side is given."
)


def _blocks(subject: Subject) -> Iterator[Block]:
    answered = [results for results in subject.sweeps if results.origins()]
    if not answered:
        return
    paragraphs = [" ".join(dict.fromkeys(task for results in answered for task in _tasks(results)))]
    for results in answered:
        opening = f"In the run {results.sweep.name}, we" if len(answered) > 1 else "We"
        paragraphs.append(" ".join([opening, _models(results), *_asking(results), _samples(results)]))
    paragraphs.append(f"{_SCORING} {_HORIZON}" if has_several_k(subject) else _SCORING)
    for text in paragraphs:
        yield Finding("method", Statement(text))


def _tasks(results: Results) -> Iterator[str]:
    sources = {row.name: row.source for row in results.sources()}
    for shape in design(results).datasets:
        source = SOURCES.get(sources.get(shape.name, ""))
        if source and source.task:
            yield f"In {shape.name}, {source.task}"
            continue
        what = f" ({source.description})" if source else ""
        instructions = in_words([f'"{KINDS[kind].task}"' for kind in shape.kinds if kind in KINDS])
        if instructions:
            yield f"The task of {shape.name}{what} is: {instructions}"
        else:
            yield f"The data are {shape.name}{what}."
        if shape.ks:
            yield _K


def _models(results: Results) -> str:
    origins = grouped(results.origins(), lambda row: row.model)
    named = []
    for model in results.in_order(origins):
        given = (name for row in origins[model] for name in (row.provider_model, row.served_model) if name)
        ids = [
            name
            for name in dict.fromkeys(map(without_folders, given))
            if name not in (model, variants(results)[model].base)
        ]
        named.append(f"{model} ({', '.join(ids)})" if ids else model)
    first = min(row.first_received_at for row in results.origins()).astimezone(UTC).date()
    last = max(row.last_received_at for row in results.origins()).astimezone(UTC).date()
    when = f"on {first}" if first == last else f"from {first} to {last}"
    return f"evaluated {in_words(named)} with infersweep {results.sweep.version}, {when} (UTC)."


def _asking(results: Results) -> Iterator[str]:
    asked = design(results).job_bounds
    for strategy, setups in grouped(design(results).setups, lambda setup: setup.strategy).items():
        settings = {setup.model: _settings(setup, results) for setup in setups}
        common = [each for each in settings[setups[0].model] if all(each in its for its in settings.values())]
        own = {model: in_words([each for each in its if each not in common]) for model, its in settings.items()}
        times = max(asked[setup.id].repeats for setup in setups)
        often = "once" if times == 1 else counted(times, "time")
        shared = f", with {in_words(common)}" if common else ""
        yield f"Under the strategy {strategy}, each prompt asked {often} for {_STYLES[setups[0].style]}{shared}."
        differing = [f"{in_words(models)} had {way}" for way, models in grouped(own, own.__getitem__).items() if way]
        if differing:
            yield f"Of the models, {'; '.join(differing)}."


def _settings(setup: Setup, results: Results) -> list[str]:
    params = public_params({name: value for name, value in setup.params.items() if name != CONSTRAINT})
    shown = [f"{name.removeprefix('infersweep.')} {value}" for name, value in _flattened(params)]
    if CONSTRAINT in setup.params:
        shown.append("the reply held to the labels")
    if "temperature" not in params:
        shown.append("the provider's default temperature")
    asked = design(results).job_bounds[setup.id]
    if asked.least_max_tokens == AUTO:
        shown.append("a cap on tokens that was raised for any reply that met it")
    elif asked.most_max_tokens:
        caps = COUNT_RANGE.text((asked.least_max_tokens or asked.most_max_tokens, asked.most_max_tokens))
        shown.append(f"a cap of {caps} tokens")
    return shown


def _flattened(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A nested parameter, such as a thinking budget, is named by its path."""
    for name, value in params.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None and value != LEFT_OUT:
            text = value if isinstance(value, str) else orjson.dumps(value).decode()
            yield prefix + name, text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _samples(results: Results) -> str:
    described = []
    for dataset, cells in grouped(results.accuracy(), lambda row: row.dataset).items():
        samples = COUNT_RANGE.text(sample_range([row for row in cells if row.all_k]))
        ks = sorted({row.k for row in cells if row.k is not None})
        depths = ""
        if len(ks) > _MOST_KS_LISTED:
            depths = f" at {len(ks)} values of k from {ks[0]:,} to {ks[-1]:,}"
        elif ks:
            depths = f" at k = {', '.join(map(str, ks))}"
        described.append(f"{samples} samples of {dataset}{depths}")
    said = f"Each model and strategy answered {in_words(described)}, drawn with seed {results.sweep.seed}."
    until = results.until()
    return f"{said} {until.wording.method_at(until.target)} {until.wording.effect}" if until else said


METHODS = Section(
    name="methods", topic="method", place=0, blocks=_blocks, pools_sweeps=True, shows_scores=False, in_paper=True
)
