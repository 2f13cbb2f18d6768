"""A stored sweep keeps its prompts for as long as its data are unchanged, however those would be read today.

It holds for each source that the file selects as it did, and each strategy that it words as it did. So a new model
is asked the prompts that the others were, and no reply is bought again because the product has changed.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import orjson
from pydantic import ValidationError

from orchestrator.datasets.refusals import RefusedDataError
from orchestrator.model.dialect import CONSTRAINT
from orchestrator.model.sample import Dataset
from orchestrator.prompts.strategy import Strategy, StrategySpec
from orchestrator.store.database import Connection, Row
from orchestrator.store.identity import prompt_digest
from orchestrator.store.queries import load_queries
from orchestrator.store.stored_samples import StoredSamples
from orchestrator.sweeps.sweep import NOT_IN_JOBS, Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_NOT_IN_A_PROMPT = {"name", "params", "repeats"}
_ADVICE = "The sweep carries on with its stored prompts. To ask the data as it is read today, use `run --fresh`."

Prompts = dict[str, set[int]]  # by strategy, a hash of each prompt with its sample's data set, id and k


@dataclass
class _Source:
    """One source of the sweep, whose data and selections are as they were stored."""

    names: dict[str, str]  # of its data sets: as they were stored, and now
    content_hash: str
    today: list[Dataset]
    refusal: RefusedDataError | None
    since: int  # the first generation that holds its jobs
    is_whole: bool  # every sample of it is stored


def with_kept_prompts(db: Connection, sweep: Sweep, refusals: Mapping[str, RefusedDataError]) -> Sweep:
    """The sweep with its stored prompts. `refusals` are of the sources that cannot be read, which `sweep` lacks."""
    stored = db.execute(_SQL["stored_sweep"], {"name": sweep.spec.name, "constraint": CONSTRAINT}).fetchone()
    if stored is None or stored["spec"].get("seed", 0) != sweep.spec.seed:
        return sweep
    carried = sweep
    sources = _unchanged_sources(db, stored, sweep, refusals)
    if refusals or stored["prompts_fingerprint"] != sweep.prompts_fingerprint():
        strategies = _unchanged_strategies(stored, sweep)
        for name, source in sources.items():
            # A generator's samples and prompts are the same in every release.
            if not any(dataset.seek for dataset in source.today):
                carried = _keeping(db, stored, carried, name, source, strategies)
    if sweep.spec.until and _is_as_stored(stored, sweep, sources):
        return replace(carried, stored_as=stored["fingerprint"])
    return carried


def _unchanged_sources(
    db: Connection, stored: Row, sweep: Sweep, refusals: Mapping[str, RefusedDataError]
) -> dict[str, _Source]:
    """The sources that are as they were stored. A file is known by its content, so it may have been moved."""
    stored_sources: dict[str, list[Row]] = defaultdict(list)
    for row in db.execute(_SQL["stored_datasets"], {"sweep": stored["id"]}):
        stored_sources[row["source"]].append(row)
    before = _by_source(stored["spec"].get("datasets", []))
    now = _by_source(sweep.spec.model_dump(mode="json", include={"datasets"}, exclude_unset=True)["datasets"])
    unchanged = {}
    for name, selections in now.items():
        today = [dataset for dataset in sweep.datasets if sweep.sources[dataset.name] == name]
        read: Sequence[Dataset | RefusedDataError] = [*today, refusals[name]] if name in refusals else today
        hashes = {each.content_hash for each in read}
        for old in [name] if name in stored_sources else sorted(stored_sources.keys() - now.keys()):
            rows = stored_sources[old]
            if not all(hashes) or hashes != {row["content_hash"] for row in rows}:
                continue
            names = {row["name"]: row["name"] for row in rows}
            if (old, before.get(old)) != (name, selections):
                if len(rows) != len(read) or _unnamed(before.get(old, [])) != _unnamed(selections):
                    continue
                names = dict(zip(sorted(names), sorted(each.name for each in read), strict=True))
            kept_from = None if stored["is_whole"] else rows[0]["kept_from"]
            is_whole = bool(stored["is_whole"] or kept_from)
            since = kept_from or stored["generation"]
            unchanged[name] = _Source(names, rows[0]["content_hash"], today, refusals.get(name), since, is_whole)
    return unchanged


def _by_source(selections: Sequence[Row]) -> dict[str, list[Row]]:
    """Group the selections by source, without the options that are left blank."""
    grouped = defaultdict(list)
    for each in selections:
        options = {name: value for name, value in each.items() if name != "source" and value not in (None, [])}
        grouped[each["source"]].append(options)
    return grouped


def _unnamed(selections: Sequence[Row]) -> list[Row]:
    return [each | {"name": None} for each in selections]


def _unchanged_strategies(stored: Row, sweep: Sweep) -> dict[str, str]:
    """The stored name of each strategy whose entry is unchanged. A template's text is not compared here."""
    try:
        entries = [StrategySpec.model_validate(each) for each in stored["spec"].get("strategies", ["direct"])]
    except ValidationError:  # an imported sweep's
        return {}
    unchanged = {}
    for entry in sweep.spec.strategies:
        alike = [old.name for old in entries if _wording(old) == _wording(entry)]
        if alike:
            unchanged[entry.name] = entry.name if entry.name in alike else alike[0]
    return unchanged


def _wording(entry: StrategySpec) -> Row:
    return entry.model_dump(exclude=_NOT_IN_A_PROMPT) | {"like": entry.style}


def _keeping(db: Connection, stored: Row, sweep: Sweep, name: str, source: _Source, stored_as: dict[str, str]) -> Sweep:
    """The sweep with that source as it was stored, if any of its prompts would be different today."""
    if source.refusal and not source.is_whole:
        return sweep
    key = {"sweep": stored["id"], "since": source.since}
    asked = _asked_prompts(db, key, source.names)
    unchanged = [each for each in sweep.strategies if asked.get(stored_as.get(each.name, ""))]
    changed = {each.name: _changed_prompts(asked[stored_as[each.name]], source, each) for each in unchanged}
    if not any(changed.values()):
        return sweep

    today = {dataset.name: dataset for dataset in source.today}
    kept: list[tuple[StoredSamples, Dataset]] = []
    for old, new in source.names.items():
        samples = StoredSamples(new, source.content_hash, _stream(db, "samples", key | {"dataset": old}))
        dataset = samples.as_dataset(today.get(new), is_whole=source.is_whole)
        if stored["allowed_answers"]:  # under `constrain` they are a parameter of every job
            dataset = replace(dataset, labels=tuple(stored["allowed_answers"]))
        if dataset.counts:
            kept.append((samples, dataset))
    from_files = {entry.name for entry in sweep.spec.strategies if entry.template}
    for each in unchanged:
        if each.name in from_files and not all(_still_words(each, stored_as[each.name], *pair) for pair in kept):
            del changed[each.name]  # the user has edited the template
    if not any(changed.values()):
        return sweep

    if source.refusal:
        note = f"This release would refuse the data. {source.refusal} {_ADVICE}"
    else:
        held = sum(len(asked[stored_as[strategy]]) for strategy in changed)
        note = f"This release reads the data differently ({sum(changed.values()):,} of {held:,} prompts). {_ADVICE}"
    strategies = [
        _with_prompts(each, stored_as[each.name], [samples for samples, _ in kept]) if each.name in changed else each
        for each in sweep.strategies
    ]
    # Earlier generations have the samples under their old name, so a renamed data set has none to go back to.
    since = source.since if source.is_whole and all(old == new for old, new in source.names.items()) else 0
    datasets = [replace(dataset, notes=(note,)) for _, dataset in kept]
    kept_from = {**sweep.kept_from, **{dataset.name: since for dataset in datasets}}
    return _with_datasets(replace(sweep, strategies=strategies, kept_from=kept_from), name, datasets)


def _with_datasets(sweep: Sweep, source: str, datasets: list[Dataset]) -> Sweep:
    """The sweep with these data sets in place of those that it has of that source."""
    others = [dataset for dataset in sweep.datasets if sweep.sources[dataset.name] != source]
    sources = {**sweep.sources, **{dataset.name: source for dataset in datasets}}
    order = [selection.source for selection in sweep.spec.datasets]
    in_order = sorted([*others, *datasets], key=lambda dataset: order.index(sources[dataset.name]))
    return replace(sweep, datasets=in_order, sources=sources)


def _stream(db: Connection, query: str, values: Row) -> Iterator[Row]:
    with db.transaction(), db.cursor("kept_prompts") as rows:
        rows.itersize = 1000
        yield from rows.execute(_SQL["asked"] + "\n" + _SQL[query], values)


def _asked_prompts(db: Connection, key: Row, names: Mapping[str, str]) -> Prompts:
    asked: Prompts = defaultdict(set)
    for row in _stream(db, "digests", key | {"datasets": list(names)}):
        asked[row["strategy"]].add(hash((names[row["dataset"]], row["sample_id"], row["k"], row["digest"].bytes)))
    return asked


def _changed_prompts(asked: set[int], source: _Source, strategy: Strategy) -> int:
    """How many of a strategy's stored prompts today's reading would drop or add."""
    today = set()
    for dataset in source.today:
        render = strategy.renderer(dataset)
        for k in dataset.counts:
            for sample in dataset.samples(k):
                today.add(hash((dataset.name, sample.sample_id, k, prompt_digest(orjson.dumps(render(sample))))))
    if source.is_whole:
        return len(asked - today) or len(today - asked)
    return len(asked - today)


def _still_words(strategy: Strategy, stored_as: str, samples: StoredSamples, dataset: Dataset) -> bool:
    """Whether a template gives the stored prompts of the stored samples."""
    render = strategy.renderer(dataset)
    return all(samples.prompt(stored_as, sample) in (None, render(sample)) for sample in samples)


def _with_prompts(strategy: Strategy, stored_as: str, kept: Collection[StoredSamples]) -> Strategy:
    prompts = {samples.name: partial(samples.prompt, stored_as) for samples in kept}
    # `plan` takes a stored sweep's prompts for those of any sweep with the same fingerprint.
    fingerprint = hashlib.sha256(f"{strategy.fingerprint} kept {sorted(prompts)}".encode()).hexdigest()
    return replace(strategy, fingerprint=fingerprint, kept={**strategy.kept, **prompts})


def _is_as_stored(stored: Row, sweep: Sweep, sources: Mapping[str, _Source]) -> bool:
    """Whether an adaptive sweep is unedited. Its searches then go on, where a new generation would start them again."""
    spec = sweep.spec.model_dump(mode="json", exclude_unset=True, exclude={*NOT_IN_JOBS, "datasets"})
    before = {name: value for name, value in stored["spec"].items() if name not in {*NOT_IN_JOBS, "datasets"}}
    selected = _by_source(stored["spec"].get("datasets", [])).keys() | {each.source for each in sweep.spec.datasets}
    is_renamed = any(old != new for source in sources.values() for old, new in source.names.items())
    templates = {strategy.name: strategy.template_text for strategy in sweep.strategies}
    has_same_data = selected == set(sources) and not is_renamed
    return bool(stored["is_whole"] and spec == before and has_same_data and stored["templates"] == templates)
