"""What a reader must know before quoting a sweep's scores. A caution about any other figure is in its section."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.efforts import same_lengths, thinking_though_off
from orchestrator.analysis.labels import other_words
from orchestrator.analysis.results import Results, read_once
from orchestrator.analysis.rows import series_of
from orchestrator.analysis.truncation import losses, truncation
from orchestrator.reporting.blocks import Caution, link_to
from orchestrator.reporting.formats import CUT_MARK, percent
from orchestrator.reporting.names import Names
from orchestrator.stats.stopping.until import REASONS, SHORT_OF_THE_TARGET
from orchestrator.units import counted, grouped, in_words, listing

_NOTABLE_NO_ANSWER_SHARE = 0.25
_QUOTED_CHARACTERS = 160
_SAMPLING = ("temperature", "top_p", "top_k", "min_p")
_CORRECTIONS = {"score": "overruled score", "label": "corrected label", "exclude": "excluded sample"}
_FAILURES = {
    "overflow": "The prompt did not fit the server's context",
    "filtered": "The provider's filter blocked the call",
}


@read_once
def cautions(results: Results) -> list[Caution]:
    """The cautions about a sweep's scores, the gravest first."""
    checks = (
        *(_partial, _cut_off, _unasked, _failed, _short_of_target, _no_answer, _only_reasoning, _other_words),
        *(_effort_ignored, _sampling, _pooled, _origins, corrected, _edited),
    )
    return [caution for check in checks for caution in check(results)]


def cautions_of(sweeps: Sequence[Results]) -> list[Caution]:
    if len(sweeps) == 1:
        return list(cautions(sweeps[0]))
    found = []
    for results in sweeps:
        name = results.sweep.name
        for caution in cautions(results):
            concerned = [{**row, "sweep": name} for row in caution.rows or [{}]]
            found.append(replace(caution, text=f"{name}: {caution.text}", rows=concerned))
    return found


def caution_texts(*sweeps: Results) -> list[str]:
    return [caution.marked_text for caution in cautions_of(sweeps)]


def partial_mark(coverage: rows.Coverage) -> str | None:
    if not coverage.partial:
        return None
    total = coverage.done + coverage.failed + coverage.unfinished
    why = ""
    if coverage.pilot is not None:
        why = " (a pilot)"
    elif coverage.state != "active":
        why = f" ({coverage.state})"
    return f"PARTIAL{why}: {coverage.done:,} of the sweep's {counted(total, 'job')} answered."


def _partial(results: Results) -> Iterator[Caution]:
    mark = partial_mark(results.coverage())
    if mark:
        yield Caution("partial", mark)


def _cut_off(results: Results) -> Iterator[Caution]:
    marked = truncation(results).marked_ks
    if not marked:
        return
    names = Names.of(results)
    places = [names.placed(series) + _at(ks) for series, ks in marked.items()]
    text = (
        f"max_tokens cut off replies of {listing(places, '; ')}. They might have been right, so no "
        "figure rests on them."
    )
    advice = "Raise max_tokens and run again: only those replies are asked again."
    yield Caution("max_tokens", text, list(map(link_to, marked)), CUT_MARK, advice)


def _unasked(results: Results) -> Iterator[Caution]:
    names = Names.of(results)
    for cause, reason in _FAILURES.items():
        by_series = grouped((loss for loss in losses(results) if loss.cause == cause), series_of)
        if not by_series:
            continue
        counts = [
            f"{counted(sum(loss.jobs for loss in its), 'job')} of {names.placed(series)}{_at(loss.k for loss in its)}"
            for series, its in by_series.items()
        ]
        text = f"{reason} in {listing(counts, '; ')}. These are in no accuracy."
        error = next((loss.error for its in by_series.values() for loss in its if loss.error), None)
        if error:
            text += f' The reason given: "{_quoted(error)}"'
        yield Caution(cause, text, list(map(link_to, by_series)))


def _failed(results: Results) -> Iterator[Caution]:
    advice = {
        "failed": "failed, which is neither right nor wrong",
        "unscored": "unscored: the reply is stored, but the scorer raised an error, so it is neither right nor wrong",
    }
    names = Names.of(results)
    for cause, effect in advice.items():
        by_series = grouped((loss for loss in losses(results) if loss.cause == cause), series_of)
        if by_series:
            counts = {series: sum(loss.jobs for loss in its) for series, its in by_series.items()}
            text = f"{counted(sum(counts.values()), 'job')} {effect}"
            if len(names.rows) > 1:
                text += ": " + listing(f"{count:,} of {names.placed(series)}" for series, count in counts.items())
            yield Caution(cause, f"{text}.", list(map(link_to, counts)))


def _short_of_target(results: Results) -> Iterator[Caution]:
    until = results.until()
    if not until:
        return
    names = Names.of(results)
    shown = [row for row in until.findings if results.only.keeps(**vars(series_of(row)))]
    for reason, stopped in grouped(shown, lambda row: row.stopped).items():
        if reason in SHORT_OF_THE_TARGET and reason != "truncated":  # which has a caution of its own
            series = list(dict.fromkeys(map(series_of, stopped)))
            text = f"Sampling stopped short of its target for {listing(map(names.placed, series))}: {REASONS[reason]}."
            yield Caution("short_of_target", text, list(map(link_to, series)))


def _no_answer(results: Results) -> Iterator[Caution]:
    cut = Counter[rows.Series]()
    for loss in losses(results):
        if loss.is_cut:
            cut[series_of(loss)] += loss.jobs
    shares = {}
    for row in results.accuracy():
        silent = row.no_answer - cut[series_of(row)]
        if row.all_k and silent > _NOTABLE_NO_ANSWER_SHARE * row.done:
            shares[series_of(row)] = silent / row.done
    if shares:
        names = Names.of(results)
        parts = [f"{percent(share)} of the replies of {names.placed(row)}" for row, share in shares.items()]
        text = f"No answer could be read in {listing(parts)}. These count as wrong."
        yield Caution("no_answer", text, list(map(link_to, shares)))


def _only_reasoning(results: Results) -> Iterator[Caution]:
    if not any(row.no_answer for row in results.accuracy()):
        return
    for model, count in results.replies_with_only_reasoning().items():
        text = f"For {counted(count, 'job')}, {model} gave reasoning and an empty reply. Reasoning is not scored."
        advice = "If the answers are in it, fix the server's reasoning parser, and ask again under a new model name."
        yield Caution("only_reasoning", text, [{"model": model}], advice=advice)


def _other_words(results: Results) -> Iterator[Caution]:
    names = Names.of(results)
    for dataset, found in grouped(other_words(results), lambda row: row.dataset).items():
        counts = [f"{row.reworded:,} of the {row.wrong:,} wrong replies of {names(row)}" for row in found]
        example = max(found, key=lambda row: row.reworded)
        text = (
            f"On {dataset}, {listing(counts)} may hold the right label in other words, such as "
            f'"{_quoted(example.answer)}" for "{_quoted(example.label)}". They count as wrong.'
        )
        advice = "To accept such words, list them under `equivalents` in the sweep. Running it again makes no call."
        yield Caution("other_words", text, list(map(link_to, found)), advice=advice)


def _effort_ignored(results: Results) -> Iterator[Caution]:
    names = Names.of(results)
    alike = same_lengths(results)
    if alike:
        pairs = listing((f"{names.placed(each.higher)} as at {each.lower.model}" for each in alike), "; ")
        text = f"Effort may have been ignored. Replies are about as long at {pairs}."
        yield Caution("effort_ignored", text, [link_to(row) for each in alike for row in (each.lower, each.higher)])
    thinking = thinking_though_off(results)
    if thinking:
        text = f"Effort none was ignored: most replies of {listing(map(names.placed, thinking))} have reasoning tokens."
        yield Caution("effort_ignored", text, list(map(link_to, thinking)))


def _sampling(results: Results) -> Iterator[Caution]:
    said = set()
    for setups in grouped(design(results).setups, lambda setup: setup.strategy).values():
        ways = grouped(setups, lambda setup: _sampled(setup.params))
        text = "; ".join(f"{listing(setup.model for setup in its)} with {way}" for way, its in ways.items())
        if len(ways) > 1 and text not in said:
            said.add(text)
            yield Caution("sampling", f"The models were not sampled alike: {text}.")


def _sampled(params: dict[str, object]) -> str:
    given = [f"{name} {params[name]:g}" for name in _SAMPLING if isinstance(params.get(name), int | float)]
    return in_words(given) or "the provider's default sampling"


def _pooled(results: Results) -> Iterator[Caution]:
    for model, servers in grouped(results.served_by(), lambda row: row.model).items():
        if model in results.servers_apart():
            text = f"The servers of {model} differ, so it is in no ranking, comparison or curve."
            advice = "To have them there, give the model a name of its own on each account."
            yield Caution("servers", text, advice=advice)
        elif len(servers) > 1:
            listed = "; ".join(f"{row.account} as {row.provider_model} ({row.replies:,})" for row in servers)
            text = f"{model} pools the replies of several accounts or provider ids: {listed}."
            yield Caution("pooled", text, [{"model": model}])


def _origins(results: Results) -> Iterator[Caution]:
    pointed_at = results.provider_ids()
    by_model = grouped(results.origins(), lambda row: row.model)
    reuses = {}
    for model, origins in by_model.items():
        total = sum(row.replies for row in origins)
        ids = pointed_at.get(model)
        outdated = [row for row in origins if ids and row.provider_model and row.provider_model not in ids]
        if ids and outdated:
            was = listing(dict.fromkeys(row.provider_model for row in outdated))
            text = (
                f"{model} now points at {listing(ids)}, but {sum(row.replies for row in outdated):,} of its "
                f"{total:,} replies came from {was}."
            )
            yield Caution("repointed", text, [{"model": model}])
        reported = [row for row in origins if row.served_model]
        for provider_model, answered in grouped(reported, lambda row: row.provider_model).items():
            # Two accounts may each have their own word for one model, so only a change within one counts.
            by_account = grouped(answered, lambda row: row.account).values()
            if any(len({row.served_model for row in of_one}) > 1 for of_one in by_account):
                text = f"{model}'s replies name several snapshots of {provider_model or model}: {_snapshots(answered)}."
                yield Caution("snapshots", text, [{"model": model}])
        reused = sum(row.replies for row in origins if row.reused_from)
        if reused:
            reuses[model] = f"{reused:,} of {model}'s {total:,} replies"
    if reuses:
        sources = listing(sorted({row.reused_from for row in results.origins() if row.reused_from}))
        text = f"{listing(reuses.values())} were reused from {sources}, so they are no replication."
        yield Caution("reused", text, [{"model": model} for model in reuses])


def _snapshots(origins: Iterable[rows.Origin]) -> str:
    by_snapshot = grouped(sorted(origins, key=lambda row: row.first_received_at), lambda row: row.served_model)
    return listing(
        f"{snapshot} ({sum(row.replies for row in its):,}, from {its[0].first_received_at:%Y-%m-%d})"
        for snapshot, its in by_snapshot.items()
    )


def corrected(results: Results) -> Iterator[Caution]:
    counts = Counter(row.action for row in results.corrections())
    if counts:
        kinds = [counted(counts[action], noun) for action, noun in _CORRECTIONS.items() if counts[action]]
        yield Caution("corrected", f"These results hold {counted(counts.total(), 'correction')} ({in_words(kinds)}).")


def _edited(results: Results) -> Iterator[Caution]:
    for name in results.edited_datasets():
        text = f"The data set {name} was edited after this sweep was enqueued."
        yield Caution("edited", text, [{"dataset": name}], advice="Extend it, or run it again, for the edits.")


def _at(ks: Iterable[int | None]) -> str:
    depths = sorted({k for k in ks if k is not None})
    if len(depths) > 4:
        return f" at {len(depths)} values of k from {depths[0]:,} to {depths[-1]:,}"
    return f" at k = {listing(depths)}" if depths else ""


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"
