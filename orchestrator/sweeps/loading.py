"""From a file to a checked sweep. Every fault is reported with its place, before anything is stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import RootModel

from orchestrator.advice import Advice, Step
from orchestrator.datasets.refusals import RefusedDataError
from orchestrator.datasets.sources import ReadFile, StoredDatasets, find_source
from orchestrator.errors import InputError, suggestion
from orchestrator.files.documents import Document, read_yaml, validated
from orchestrator.files.tables import DataFile
from orchestrator.model.dialect import CONSTRAINT, EFFORT
from orchestrator.model.options import Options, Selection
from orchestrator.model.sample import Dataset
from orchestrator.model.source import Source
from orchestrator.prompts.strategy import BUILT_IN_STRATEGIES, StrategySpec, allowed_answers, load_strategy
from orchestrator.providers.own_terms import effort_params, overruled
from orchestrator.stats.stopping.until import finds_horizons
from orchestrator.sweeps.accounts import AccountSpec, params_of_accounts, serving
from orchestrator.sweeps.checkpoint_globs import Runs, expand_globs, with_checkpoints
from orchestrator.sweeps.models import ModelSpec
from orchestrator.sweeps.names import Name
from orchestrator.sweeps.params import merge_params
from orchestrator.sweeps.private_params import LEFT_OUT, left_out_names
from orchestrator.sweeps.spec import SweepSpec
from orchestrator.sweeps.sweep import Sweep, relative_to

MAX_JOBS = 100_000_000

# Gives a sweep the prompts that are stored under its name. It is told which sources were refused, and why.
KeepPrompts = Callable[[Sweep, Mapping[str, RefusedDataError]], Sweep]


def load_sweep(
    path: Path, stored: StoredDatasets | None, keep_prompts: KeepPrompts | None = None, name: str | None = None
) -> Sweep:
    """Read and check a sweep file. `name` replaces the file's own."""
    document = read_yaml(path)
    if isinstance(document.data, dict):
        data = {"name": path.stem, **document.data}
        if name:
            data["name"] = name
        document = replace(document, data=data)
    sweep = build_sweep(document, path.parent, stored, keep_prompts=keep_prompts)
    refuse_left_out_params(sweep)
    return sweep


def refuse_left_out_params(sweep: Sweep) -> None:
    """The mark would be sent in place of the value, and as a changed parameter would buy every reply again."""
    for setup in sweep.setups:
        for name in left_out_names(setup.params):
            raise InputError(
                f"The parameter `{name}` of {setup.model} reads '{LEFT_OUT}', because its value may be a secret. "
                "Put the value back in `params`, or remove the parameter."
            )


def load_accounts(path: Path) -> dict[str, AccountSpec]:
    return _accounts(_accounts_document(path), path.parent)[0]


def build_sweep(
    document: Document,
    base_dir: Path,
    stored: StoredDatasets | None,
    read_file: ReadFile = DataFile.read,
    keep_prompts: KeepPrompts | None = None,
) -> Sweep:
    """Check a sweep's document and open its data sets. Paths in it are relative to `base_dir`."""
    spec, place = _read_spec(document, base_dir)
    _refuse_repeated("strategy", ((each.name, place("strategies", i)) for i, each in enumerate(spec.strategies)))
    spec = _with_rows(_with_own_strategies(spec, place), place)
    strategies = []
    for index, entry in enumerate(spec.strategies):
        with _placed(place("strategies", index)):
            strategies.append(load_strategy(entry, base_dir))
    opened: list[tuple[Dataset, int]] = []
    selections = []
    refusals: dict[str, RefusedDataError] = {}
    for index, selection in enumerate(spec.datasets):
        with _placed(place("datasets", index)):
            found = find_source(selection, base_dir=base_dir, stored=stored, read_file=read_file)
        whole = found.checked(selection, _written_selection(document, index))
        parts = _by_level(whole, found.source) if finds_horizons(spec.until) else [whole]
        for options in parts:
            try:
                with _placed(place("datasets", index)):
                    opened += [(dataset, index) for dataset in found.open(options, spec.seed)]
            except RefusedDataError as refusal:
                refusals.setdefault(selection.source, refusal)
            selections.append(Selection(**options.model_dump(mode="json", exclude_unset=True)))
    sources = {dataset.name: spec.datasets[index].source for dataset, index in opened}
    spec = spec.model_copy(update={"datasets": selections})
    _refuse_repeated("data set", ((dataset.name, place("datasets", index)) for dataset, index in opened))
    sweep = Sweep(spec, [dataset for dataset, _ in opened], sources, strategies, place)
    if keep_prompts:
        sweep = keep_prompts(sweep, refusals)
    kept = {sweep.sources[name] for name in sweep.kept_from}
    for source in refusals:
        if source not in kept:
            raise refusals[source]
    makes_only_what_it_asks = sweep.finds_horizons and all(dataset.seek for dataset in sweep.datasets)
    if sweep.job_count > MAX_JOBS and not makes_only_what_it_asks:
        raise InputError(
            f"This sweep has {sweep.job_count:,} jobs, which is past the limit of {MAX_JOBS:,}. "
            "Lower `repeats` or a `limit`, or split it.",
            document.name,
        )
    _check_constraints(sweep)
    check_local_servers(sweep)
    _check_budget(sweep)
    _check_auto_caps(sweep)
    if spec.until:
        from orchestrator.sweeps.searches import check_until  # slow: it brings NumPy

        check_until(sweep)
    return sweep


def _by_level(options: Options, source: Source | None) -> list[Options]:
    """One selection for each level of difficulty, such as each `padding`, so that each has a search of its own."""
    parts = [options]
    if source is None:
        return parts
    for option in source.levels:
        levels = getattr(options, option) or ()
        if len(levels) > 1:
            parts = [
                part.model_copy(update={option: (level,), "name": f"{part.name or part.source}, {option} {level}"})
                for part in parts
                for level in levels
            ]
    return parts


def _written_selection(document: Document, index: int) -> Document:
    written = document.part("datasets")
    return written.part(index) if isinstance(written.data, list) else written


def require_keys(sweep: Sweep) -> None:
    for name, account in sweep.accounts.items():
        if missing := account.missing_keys():
            raise InputError(
                f"Account '{name}' needs a key in {', '.join(missing)}. Export it, or put it in a .env file.",
                sweep.place("accounts", name, "key_env"),
            )


class _Named(RootModel[dict[Name, Any]]):
    pass


def _accounts_document(path: Path) -> Document:
    """The mapping of accounts, or a file (such as a sweep) that has it under `accounts`."""
    document = read_yaml(path)
    inner = document.data.get("accounts") if isinstance(document.data, dict) else None
    return document.part("accounts") if isinstance(inner, dict) and "provider" not in inner else document


def _accounts(document: Document, base_dir: Path) -> tuple[dict[str, AccountSpec], Runs]:
    names = zip(validated(_Named, document).root, document.data, strict=False)
    accounts = {name: validated(AccountSpec, document.part(as_written)) for name, as_written in names}
    return _locate_local_models(accounts, base_dir, document.where)


def _read_spec(document: Document, base_dir: Path) -> tuple[SweepSpec, Callable[..., str]]:
    accounts_file = document.data.get("accounts") if isinstance(document.data, dict) else None
    if not isinstance(accounts_file, str):
        spec = validated(SweepSpec, document)
        accounts, runs = _locate_local_models(spec.accounts, base_dir, partial(document.where, "accounts"))
        return _with_paths(spec, accounts, runs, base_dir), document.where

    path = base_dir / Path(accounts_file).expanduser()
    with _placed(document.where("accounts")):
        elsewhere = _accounts_document(path)
    accounts, runs = _accounts(elsewhere, path.parent)
    inline = {name: account.model_dump(exclude_unset=True) for name, account in accounts.items()}
    spec = validated(SweepSpec, replace(document, data={**document.data, "accounts": inline}))

    def place(*keys: Any) -> str:
        return elsewhere.where(*keys[1:]) if keys[:1] == ("accounts",) else document.where(*keys)

    return _with_paths(spec, accounts, runs, base_dir), place


def _with_paths(spec: SweepSpec, accounts: dict[str, AccountSpec], runs: Runs, base_dir: Path) -> SweepSpec:
    """The spec with absolute paths to its local models, since workers do not know where the sweep file is."""
    changes: dict[str, Any] = {"accounts": accounts, "models": with_checkpoints(spec.models, runs)}
    if spec.metrics:
        metrics = dict(spec.metrics)
        for name, model in spec.metrics.items():
            if model and relative_to(base_dir, model).is_dir():
                metrics[name] = str(relative_to(base_dir, model))
        changes["metrics"] = metrics
    return spec.model_copy(update=changes)


def _locate_local_models(
    accounts: dict[str, AccountSpec], base_dir: Path, place: Callable[..., str]
) -> tuple[dict[str, AccountSpec], Runs]:
    located = dict(accounts)
    runs: Runs = {}
    for name, account in accounts.items():
        if account.runs_here:
            from orchestrator.embedded.models import resolve_model

            with _placed(place(name, "models")):
                model_ids, found = expand_globs(account.models, base_dir)
                if named := found.keys() & {*account.prices, *account.model_limits}:
                    raise InputError(f"'{min(named)}' is several checkpoints, so it takes no price or limits.")
                models = {model: resolve_model(model_id, base_dir) for model, model_id in model_ids.items()}
            located[name] = account.model_copy(update={"models": models})
            runs |= found
    return located, runs


def _with_rows(spec: SweepSpec, place: Callable[..., str]) -> SweepSpec:
    """The spec with one entry in `models` for each model and effort."""
    rows = [(row, index) for index, model in enumerate(spec.models) for row in model.rows()]
    _refuse_repeated("model", ((row.name, place("models", index)) for row, index in rows))
    for row, index in rows:
        with _placed(place("models", index)):
            of_accounts = params_of_accounts(spec.accounts, row.base)
        if row.effort:
            with _placed(place("models", index, "effort")):
                for entry in spec.strategies:
                    _check_effort(spec, row, *merge_params(spec.params, entry.params, of_accounts, row.params))
    return spec.model_copy(update={"models": [row for row, _ in rows]})


def _check_effort(spec: SweepSpec, row: ModelSpec, params: dict[str, Any], cap: int | None) -> None:
    assert isinstance(row.effort, str | int)
    for account in serving(spec.accounts, row.base).values():
        try:
            added = effort_params(row.effort, account.preset)
        except ValueError as error:
            raise InputError(f"{row.base} cannot have the effort {row.effort}: `{account.provider}` {error}.") from None
        for name in overruled(params, {"reasoning_effort": None, **added}):
            raise InputError(f"The effort and the parameter `{name}` are one setting. Keep the effort alone.")
        own_cap = cap or (account.preset.default_max_tokens if account.batch else None)
        if isinstance(row.effort, int) and own_cap and 0 < own_cap <= row.effort:
            raise InputError(f"A thinking budget of {row.effort:,} leaves no room in `max_tokens` of {own_cap:,}.")


def _with_own_strategies(spec: SweepSpec, place: Callable[..., str]) -> SweepSpec:
    """Where a model names its strategies, every model does, and the sweep lists all that are in use."""
    if not any(model.strategies for model in spec.models):
        return spec
    entries = {entry.name: entry for entry in spec.strategies}
    models = [model.model_copy(update={"strategies": model.strategies or list(entries)}) for model in spec.models]
    for index, model in enumerate(models):
        for name in model.strategies or ():
            if name not in entries and name not in BUILT_IN_STRATEGIES:
                known = [*entries, *BUILT_IN_STRATEGIES]
                message = f"'{name}' is not built in, or among the sweep's `strategies`.{suggestion(name, known)}"
                raise InputError(message, place("models", index, "strategies"))
            if name not in entries:
                entries[name] = StrategySpec.model_validate(name)
    used = {name for model in models for name in model.strategies or ()}
    return spec.model_copy(update={"models": models, "strategies": [entries[name] for name in entries if name in used]})


def _check_constraints(sweep: Sweep) -> None:
    for index, entry in enumerate(sweep.spec.strategies):
        if not entry.constrain:
            continue
        where = sweep.place("strategies", index, "constrain")
        for dataset in sweep.datasets:
            if not allowed_answers(dataset):
                raise InputError(f"`constrain` needs a fixed set of labels, and '{dataset.name}' has none.", where)
            if set(allowed_answers(dataset)) != set(allowed_answers(sweep.datasets[0])):
                names = f"'{sweep.datasets[0].name}' and '{dataset.name}'"
                raise InputError(f"`constrain` needs one set of labels, and {names} differ. Run them apart.", where)
        for name, account in sweep.accounts.items():
            if account.preset.constraint is None:
                message = (
                    f"The provider '{account.provider}' of account '{name}' cannot hold a reply to a list of answers."
                )
                raise InputError(f"{message} Remove `constrain`.", where)


def check_local_servers(sweep: Sweep) -> None:
    """Refuse what only llama.cpp takes where Transformers' server would get it, and fail every job."""
    for route in sweep.routes:
        if not sweep.accounts[route.account].runs_here:
            continue
        from orchestrator.embedded.models import known_to_need_transformers

        setups = sweep.setups_of[route.model]
        if any(CONSTRAINT in setup.params for setup in setups):
            refusal = "cannot hold a reply to a list of answers. Remove `constrain`"
        elif any(isinstance(setup.params.get(EFFORT), int) for setup in setups):
            refusal = "takes no thinking budget. Give the effort as a level, such as low or high"
        else:
            continue
        if known_to_need_transformers(route.provider_model):
            raise InputError(
                f"{sweep.served_as[route.model]} is served by Transformers, which {refusal}, "
                "or give a GGUF file of the model."
            )


def _check_budget(sweep: Sweep) -> None:
    if sweep.spec.budget_usd is None:
        return
    for route in sweep.routes:
        if route.tariff is None and route.may_bill:
            raise InputError(
                f"A budget needs prices, and none is known for '{route.model}' on account '{route.account}'.",
                sweep.place("budget_usd"),
                advice=Advice(Step.GIVE_PRICES),
            )


def _check_auto_caps(sweep: Sweep) -> None:
    for route in sweep.routes:
        if route.batch and any(setup.auto_cap for setup in sweep.setups_of[route.model]):
            raise InputError(
                "A batch is sent before any reply is known, so `max_tokens` cannot be `auto`. Give it a number.",
                sweep.place("accounts", route.account, "batch"),
            )


def _refuse_repeated(what: str, places: Iterable[tuple[str, str]]) -> None:
    seen = set()
    for name, place in places:
        if name in seen:
            raise InputError(f"The {what} '{name}' is listed twice. Remove one, or give it another `name`.", place)
        seen.add(name)


@contextmanager
def _placed(place: str) -> Iterator[None]:
    """Lead an error from a file that the sweep names with the line that names it."""
    try:
        yield
    except InputError as error:
        error.lead_with(place)
        raise
