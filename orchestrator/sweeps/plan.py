"""What a sweep would do, worked out without a call."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from orchestrator.model.kind import KINDS
from orchestrator.prompts.strategy import as_text
from orchestrator.stats.stopping.until import Outlook
from orchestrator.sweeps.auto_cap import FIRST_TOKENS
from orchestrator.sweeps.estimates import Load, estimate_cost_usd, estimate_seconds
from orchestrator.sweeps.previews import Previews, PromptLengths, preview_prompts
from orchestrator.sweeps.stored_jobs import Change, Repointing, StoredJobs
from orchestrator.sweeps.sweep import Sweep
from orchestrator.sweeps.tokens import TYPICAL_OUTPUT_TOKENS, UNCAPPED_OUTPUT_TOKENS, ample_input_tokens

_PROMPTS_READ = 1000  # of each data set and strategy, spread over its values of k
_MOST_KS_LISTED = 1000
_ROOM_TO_REASON_TOKENS = 128
_COMMON_PARAMETERS = ("max_tokens", "temperature", "top_p", "top_k", "seed", "stop", "reasoning_effort")


@dataclass(frozen=True)
class Cell:
    model: str
    dataset: str
    strategy: str
    k: int | None
    jobs: int


@dataclass(frozen=True)
class ModelEstimate:
    model: str
    jobs: int
    input_tokens: int
    output_tokens: int  # a guess from the strategy; a pilot measures it
    max_output_tokens: int | None
    cost_usd: float | None
    max_cost_usd: float | None
    live_cost_usd: float | None  # `cost_usd` with `batch` off in every account
    batch_cost_usd: float | None  # and with it on
    listed_prices: list[str]  # the entries of genai-prices that stand in for prices that were not given
    calls: int  # of `jobs`, those that would be bought now
    calls_cost_usd: float | None


@dataclass(frozen=True)
class Ceiling:
    usd: float  # the most that one call is expected to cost
    capped: bool  # otherwise the length of a reply is a guess


@dataclass(frozen=True)
class Plan:
    name: str
    jobs: int
    cells: list[Cell]
    models: list[ModelEstimate]
    cost_usd: float | None  # None unless every model has prices
    seconds: float | None  # None where no rate limit binds
    sample_prompts: dict[str, str]  # by strategy
    warnings: list[str]
    calls: int  # of `jobs`, those that would be bought now; the figures above are for the whole sweep
    calls_cost_usd: float | None
    calls_seconds: float | None
    changes: list[Change]  # empty where nothing stored bears on the sweep
    repointed: list[Repointing]
    reusable: int  # of `calls`, those that `reuse: true` would save
    reusable_usd: float | None
    reusable_from: list[str]
    reusable_at_least: bool  # only the first prompts were compared
    until: Outlook | None  # with it, `jobs` and `calls` are the most that it can take
    # A search for horizons has the tokens, costs and times that it is likely to take; other rules, the ceiling's.
    is_likely: bool


@dataclass
class _Loads:
    """The loads of each model, by its name."""

    likely: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))
    most: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))
    to_buy: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))
    reusable: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))
    settled: Counter[str] = field(default_factory=Counter)  # jobs
    outlook: Outlook | None = None
    warnings: list[str] = field(default_factory=list)


def call_ceilings(sweep: Sweep, previews: Previews) -> dict[tuple[str, str], Ceiling]:
    """The most that a call should cost, by model and priced account. A worker raises it if a call needs more."""
    longest = _longest_prompt_tokens(previews)
    shortest = _shortest_prompt_tokens(previews)
    ceilings = {}
    for route in sweep.routes:
        if route.tariff:
            default_cap = sweep.accounts[route.account].preset.default_max_tokens
            caps = [
                FIRST_TOKENS if each.auto_cap else each.max_tokens or default_cap
                for each in sweep.setups_of[route.model]
            ]
            # A search may never ask its longest prompts.
            input_tokens = shortest if sweep.spec.until and all(caps) and not route.batch else longest
            costs = [route.tariff.cost_usd(input_tokens, cap or UNCAPPED_OUTPUT_TOKENS) for cap in caps]
            ceilings[route.model, route.account] = Ceiling(max(costs), all(caps))
    return ceilings


def make_plan(sweep: Sweep, stored: StoredJobs | None = None) -> Plan:
    stored = stored or StoredJobs()
    previews = preview_prompts(sweep, _PROMPTS_READ)
    find_loads = _loads_of_searches if sweep.finds_horizons else _loads_of_cells
    loads = find_loads(sweep, PromptLengths(previews), stored)
    likely, most, outlook = loads.likely, loads.most, loads.outlook
    to_buy = dict.fromkeys(likely, Load()) if stored.has_stopped else loads.to_buy
    uncapped = {setup.model for setup in sweep.setups if not setup.max_tokens}
    models = [
        ModelEstimate(
            model=model,
            jobs=round(most[model].jobs),
            input_tokens=round(load.input_tokens),
            output_tokens=round(load.output_tokens),
            max_output_tokens=None if model in uncapped else round(most[model].output_tokens),
            cost_usd=estimate_cost_usd(sweep, model, load),
            max_cost_usd=None if model in uncapped else estimate_cost_usd(sweep, model, most[model]),
            live_cost_usd=estimate_cost_usd(sweep, model, load, in_batches=False),
            batch_cost_usd=estimate_cost_usd(sweep, model, load, in_batches=True),
            listed_prices=_listed_prices(sweep, model),
            calls=0 if stored.has_stopped else max(0, round(most[model].jobs - loads.settled[model])),
            calls_cost_usd=_cost_usd(sweep, {model: to_buy[model]}),
        )
        for model, load in likely.items()
    ]
    sample_prompts: dict[str, str] = {}
    for (_, _, strategy), prompts in previews.items():
        sample_prompts.setdefault(strategy, as_text(prompts[0]))
    warnings = stored.warnings + find_warnings(sweep, previews) + loads.warnings
    calls_cost_usd, budget_usd = _cost_usd(sweep, to_buy), sweep.spec.budget_usd
    is_expected = not outlook or (sweep.finds_horizons and outlook.from_replies)
    if is_expected and calls_cost_usd and budget_usd is not None and stored.spent_usd + calls_cost_usd > budget_usd:
        warnings.append(f"The estimate is above `budget_usd`, so the sweep may stop at ${budget_usd:,.2f}.")
    return Plan(
        name=sweep.spec.name,
        jobs=outlook.ceiling if outlook else sweep.job_count,
        cells=list(_cells(sweep, previews)),
        models=models,
        cost_usd=_cost_usd(sweep, likely),
        seconds=estimate_seconds(sweep, likely),
        sample_prompts=sample_prompts,
        warnings=warnings,
        calls=sum(model.calls for model in models),
        calls_cost_usd=calls_cost_usd,
        calls_seconds=estimate_seconds(sweep, to_buy),
        changes=stored.changes,
        repointed=stored.repointings,
        reusable=stored.reusable.total(),
        reusable_usd=_cost_usd(sweep, loads.reusable),
        reusable_from=stored.reusable_from,
        reusable_at_least=stored.reusable_at_least,
        until=outlook,
        is_likely=sweep.finds_horizons,
    )


def _cells(sweep: Sweep, previews: Previews) -> Iterator[Cell]:
    """The sweep's cells. Of a wide range that a search chooses from, only the k that were previewed are listed."""
    for setup in sweep.setups:
        strategy = setup.strategy.name
        for dataset in sweep.datasets:
            lists_all = len(dataset.counts) <= _MOST_KS_LISTED or not sweep.finds_horizons
            for k, count in dataset.counts.items():
                if lists_all or (dataset.name, k, strategy) in previews:
                    yield Cell(setup.model, dataset.name, strategy, k, count * setup.repeats)


def _loads_of_cells(sweep: Sweep, lengths: PromptLengths, stored: StoredJobs) -> _Loads:
    loads = _Loads()
    measured = {(each.model, each.dataset, each.strategy, each.k): each.output_tokens for each in stored.measured}
    for setup in sweep.setups:
        model, cap = setup.model, setup.max_tokens
        for dataset in sweep.datasets:
            for k, count in dataset.counts.items():
                jobs, cell = count * setup.repeats, (model, dataset.name, setup.strategy.name, k)
                sent = lengths(dataset.name, setup.strategy.name, k)
                received = measured.get(cell) or TYPICAL_OUTPUT_TOKENS[setup.strategy.style]
                call = Load(1, sent, min(received, cap or received))
                loads.likely[model] += call * jobs
                loads.most[model] += Load(1, sent, cap or 0) * jobs
                loads.to_buy[model] += call * (jobs - stored.settled[cell])
                loads.reusable[model] += call * stored.reusable[cell]
                loads.settled[model] += stored.settled[cell]
    if sweep.spec.until:
        from orchestrator.sweeps.outlook import outlook_of_rule  # slow: it brings NumPy

        outlook, loads.warnings = outlook_of_rule(sweep)
        loads.outlook = replace(outlook, from_replies=sum(each.replies for each in stored.measured))
        if (ceiling_usd := _cost_usd(sweep, loads.likely)) is not None:
            each_usd = ceiling_usd / sweep.job_count
            low, high = each_usd * outlook.likely_calls_low, each_usd * outlook.likely_calls_high
            loads.outlook = replace(loads.outlook, likely_usd_low=low, likely_usd_high=high)
    return loads


def _loads_of_searches(sweep: Sweep, lengths: PromptLengths, stored: StoredJobs) -> _Loads:
    from orchestrator.sweeps.outlook import outlook_of_searches, search_estimates  # slow: it brings NumPy

    loads = _Loads()
    estimates = search_estimates(sweep, lengths, stored)
    for each in estimates:
        _, rest, _ = each.rest
        loads.likely[each.model] += each.kept + rest
        loads.most[each.model] += each.most
        loads.to_buy[each.model] += rest
    for (model, *_), jobs in stored.settled.items():
        loads.settled[model] += jobs
    loads.outlook, loads.warnings = outlook_of_searches(sweep, estimates)
    return loads


def _cost_usd(sweep: Sweep, loads: dict[str, Load]) -> float | None:
    """The cost of all the loads. None unless every model that has jobs has prices."""
    costs = [estimate_cost_usd(sweep, model, load) for model, load in loads.items() if load.jobs]
    return None if None in costs else sum(cost or 0.0 for cost in costs)


def _listed_prices(sweep: Sweep, model: str) -> list[str]:
    pricings = [route.pricing for route in sweep.routes_of[model] if route.pricing]
    return sorted({pricing.listed_as for pricing in pricings if pricing.listed_as})


def find_warnings(sweep: Sweep, previews: Previews) -> list[str]:
    warnings = [f"{dataset.name}: {note}" for dataset in sweep.datasets for note in dataset.notes]
    warnings += _hidden_stories(sweep)
    warnings += _waste(sweep)
    warnings += _likely_typos(sweep)
    warnings += _waits_for_batches(sweep)
    warnings += _calls_that_cannot_fit(sweep, previews)
    return list(dict.fromkeys(warnings))


def _hidden_stories(sweep: Sweep) -> Iterator[str]:
    """Warn of templates without the story. It is no error, as such a control shows what guessing scores."""
    for strategy in sweep.strategies:
        if strategy.shows_the_story:
            continue
        for dataset in sweep.datasets:
            first = next(dataset.samples(next(iter(dataset.counts))))
            if first.story:
                yield f"{strategy.name}: its template has no {{{{ story }}}}, so {dataset.name}'s are not shown."


def _waste(sweep: Sweep) -> Iterator[str]:
    for setup in sweep.setups:
        repeats = setup.repeats
        if repeats > 1 and setup.params.get("temperature") == 0:
            yield f"{setup.model}: {repeats} repeats at temperature 0 buy nearly the same answer {repeats} times."
        elif repeats > 1 and "seed" in setup.params:
            yield f"{setup.model}: {repeats} repeats with one `seed` parameter buy nearly the same answer."
        if setup.strategy.style != "direct" and (cap := setup.max_tokens) and cap < _ROOM_TO_REASON_TOKENS:
            yield f"{setup.strategy.name}: max_tokens of {cap} will cut most replies short."


def _likely_typos(sweep: Sweep) -> Iterator[str]:
    """Any parameter passes through and any label may have equivalents, so these cannot be errors."""
    for name in {name for setup in sweep.setups for name in setup.params} - set(_COMMON_PARAMETERS):
        if close := difflib.get_close_matches(name.lower(), _COMMON_PARAMETERS, n=1, cutoff=0.85):
            yield f"The parameter '{name}' is sent as it is. Did you mean '{close[0]}'?"
    for label in sweep.spec.equivalents:
        for kind in KINDS.built_in.values():
            if warning := kind.near_miss(label):
                yield f"`equivalents`: {warning}"


def _waits_for_batches(sweep: Sweep) -> Iterator[str]:
    for route in sweep.routes:
        if not route.batch:
            continue
        yield f"{route.account}: a batch may take up to a day."
        has_default_cap = sweep.accounts[route.account].preset.default_max_tokens
        uncapped = any(not setup.stored_cap for setup in sweep.setups_of[route.model])
        if sweep.spec.budget_usd is not None and uncapped and not has_default_cap:
            yield f"{route.account}: set `max_tokens`, or a batch of unusually long replies can pass the budget."


def _calls_that_cannot_fit(sweep: Sweep, previews: Previews) -> Iterator[str]:
    # A search climbs only as far as its calls can go.
    longest = _shortest_prompt_tokens(previews) if sweep.finds_horizons else _longest_prompt_tokens(previews)
    for route in sweep.routes:
        if route.batch:
            continue
        account = sweep.spec.accounts[route.account]
        needed = longest + max(setup.max_tokens or 0 for setup in sweep.setups_of[route.model])
        for limits in filter(None, [account.limits, account.model_limits.get(sweep.served_as[route.model])]):
            uncapped = any(not setup.stored_cap for setup in sweep.setups_of[route.model])
            if uncapped and (limits.tpm or limits.tpd) and not account.preset.default_max_tokens:
                yield f"{route.account}: set `max_tokens`, or an unusually long reply can pass its token limit."
            least = min(filter(None, [limits.tpm, limits.tpd]), default=needed)
            if least < needed:
                yield (
                    f"{route.account}: one call may need {needed:,} tokens (prompt and max_tokens), which is over its "
                    f"limit of {least:,}. It will not make such calls."
                )


def _shortest_prompt_tokens(previews: Previews) -> int:
    return min(ample_input_tokens(prompts[0]) for prompts in previews.values())


def _longest_prompt_tokens(previews: Previews) -> int:
    return max(ample_input_tokens(prompt) for prompts in previews.values() for prompt in prompts)
