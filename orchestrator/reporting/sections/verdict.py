"""The few sentences that every front opens with."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.analysis.baselines import strongest_baselines
from orchestrator.analysis.comparison import compare, later_first
from orchestrator.analysis.efforts import effort_steps
from orchestrator.analysis.endings import endings
from orchestrator.analysis.horizon_ratios import horizon_ratios
from orchestrator.analysis.leaderboard import Board, BoardRow, boards
from orchestrator.analysis.rows import series_of
from orchestrator.analysis.truncation import MODEL_LIMITS, NOTABLE_SHARE, losses
from orchestrator.reporting import findings
from orchestrator.reporting.blocks import Block, Finding
from orchestrator.reporting.differences import times_as_deep
from orchestrator.reporting.findings import Depth, Effect, Score
from orchestrator.reporting.formats import Interval
from orchestrator.reporting.horizon_words import ShownHorizon, unbeaten_rule
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, lead
from orchestrator.stats.ratios import centre
from orchestrator.units import counted, grouped

_MOST_DATASETS = 3
_MOST_OUT_OF_ROOM = 2
_MOST_EFFORT_STEPS = 4


def _blocks(subject: Subject) -> Iterator[Block]:
    found = sorted(boards(subject.sweeps), key=lambda board: -sum(row.own.done for row in board.rows))
    apart = [pair for results in subject.sweeps for pair in results.servers_apart().items()]
    for model, servers in apart:
        text = f"The {len(servers)} servers of {model} differ, so each has a row, and there is no pooled figure."
        yield Finding("servers", findings.Statement(text))
    if not found:
        if not apart:
            yield Finding("empty", findings.Statement("There are no results yet."))
        return
    for board in found[:_MOST_DATASETS]:
        yield from _by_horizon(board) if board.by_horizon else _by_accuracy(board)
        if len(found) == 1:
            yield from _depths(board)
            yield from _strategy(board, subject)
            yield from _efforts(subject)
            yield from _out_of_room(board)
            yield from _giving_up(board)
    if len(found) > _MOST_DATASETS:
        text = f"Those are the {_MOST_DATASETS} with the most replies, of {counted(len(found), 'data set')}."
        yield Finding("datasets", findings.Statement(text))
    yield _spending(found, subject)


def _unsettled(board: Board, names: Names) -> list[str]:
    """The rows with a figure that the first is not shown to be ahead of."""
    return [names(board.rows[pair.behind]) for pair in board.pairs if pair.ahead == 0 and not pair.is_settled]


def _by_accuracy(board: Board) -> Iterator[Finding]:
    names = Names(board.rows)
    scores = []
    for row in board.rows[:2]:
        accuracy = Interval.of(row.accuracy, row, is_floor=row.truncated)
        if accuracy:
            scores.append(Score(names(row), accuracy))
    if not scores:
        yield Finding("lead", findings.NothingShared(board.dataset))
    elif len(scores) == 1:
        baseline = strongest_baselines(board.rows[0].results)[board.dataset, None, True]
        yield Finding("lead", findings.OneScore(board.dataset, scores[0], baseline.accuracy, baseline.habit))
    else:
        first, second = scores
        yield Finding(
            "lead", findings.BestScore(board.dataset, first, second, _unsettled(board, names), len(board.rows))
        )


def _depth(row: BoardRow, names: Names) -> Depth:
    assert row.horizon
    return Depth(names(row), ShownHorizon.of(row.horizon), unbeaten_rule(row.results, row.horizon))


def _by_horizon(board: Board) -> Iterator[Finding]:
    names = Names(board.rows)
    measured: list[Depth] = []
    lacking: list[Depth] = []
    for row in board.rows:
        if row.horizon:
            depth = _depth(row, names)
            if board.ranked_figure(row) is None:
                lacking.append(depth)
            else:
                measured.append(depth)
    if measured:
        second = measured[1] if len(measured) > 1 else None
        best = findings.BestHorizon(board.dataset, measured[0], second, _unsettled(board, names), len(board.rows))
        yield Finding("lead", best)
    for alike in grouped(lacking, lambda depth: depth.reach.status).values():
        yield Finding("no_horizon", findings.NoHorizon(board.dataset, alike))


def _depths(board: Board) -> Iterator[Finding]:
    if board.by_horizon:
        return
    names = Names(board.rows)
    horizons = [(row, row.horizon) for row in board.rows if row.horizon and centre(row.horizon)]
    horizons.sort(key=lambda pair: (-(centre(pair[1]) or 0), pair[1].bound != "above"))
    depths = [_depth(row, names) for row, _ in horizons]
    if depths:
        differ = depths[-1].reach.figure != depths[0].reach.figure
        yield Finding("horizons", findings.HorizonRange(board.dataset, depths[0], depths[-1] if differ else None))


def _strategy(board: Board, subject: Subject) -> Iterator[Finding]:
    """The sweep's first strategy, against the other that does best."""
    present = {row.strategy for row in board.rows}
    if len(subject.sweeps) > 1 or len(present) < 2:
        return
    first = next(name for name in subject.results.names("strategy") if name in present)
    effects = _ratios(board, first) if board.by_horizon else _gains(board, subject, first)
    by_strategy = grouped(effects, lambda pair: pair[0])
    if by_strategy:
        best = max(by_strategy, key=lambda name: sum(effect.size for _, effect in by_strategy[name]))
        its = [effect for _, effect in by_strategy[best]]
        yield Finding("strategy", findings.StrategyEffect(board.dataset, best, first, its, board.by_horizon))


def _gains(board: Board, subject: Subject, first: str) -> Iterator[tuple[str, Effect]]:
    for row in later_first(subject.results, compare(subject.results, compared="strategy")):
        if row.all_k and row.dataset == board.dataset and row.b == first:
            yield row.a, Effect(row.model or "", row.difference, row.distinguishable_holm)


def _ratios(board: Board, first: str) -> Iterator[tuple[str, Effect]]:
    for pair in board.pairs:
        ahead, behind = board.rows[pair.ahead], board.rows[pair.behind]
        ratio = pair.ratio and pair.ratio.ratio
        if not ratio or ahead.model != behind.model:
            continue
        if behind.strategy == first:
            yield ahead.strategy, Effect(ahead.model, ratio, pair.is_settled)
        elif ahead.strategy == first:
            yield behind.strategy, Effect(ahead.model, 1 / ratio, pair.is_settled)


def _efforts(subject: Subject) -> Iterator[Finding]:
    """What each step up in effort buys. Where there are many, the table of ratios has them."""
    if len(subject.sweeps) > 1:
        return
    results = subject.results
    steps = effort_steps(results)
    if len(steps) > _MOST_EFFORT_STEPS:
        return
    names = Names.of(results)
    for lower, higher in steps:
        for row in horizon_ratios(results, higher.model, lower.model, compared="model"):
            figures = times_as_deep(results, row)
            if figures and row.strategy == higher.strategy:
                yield Finding("effort", replace(figures, name=names(higher), other=names(lower)))


def _giving_up(board: Board) -> Iterator[Finding]:
    names = Names(board.rows)
    quitters = [names(row) for row in board.rows if row.horizon and endings(row.results)[series_of(row)].fall]
    if quitters:
        yield Finding("gives_up", findings.GivingUp(quitters))


def _out_of_room(board: Board) -> Iterator[Finding]:
    """A limit of the model's own is a finding, and no fault of the run."""
    names = Names(board.rows)
    found = [each for row in board.rows for each in _limits_met(row, names(row))]
    found.sort(key=lambda each: -each.cut / each.replies)
    for each in found[:_MOST_OUT_OF_ROOM]:
        yield Finding("out_of_room", each)


def _limits_met(row: BoardRow, name: str) -> Iterator[findings.OutOfRoom]:
    for limit in MODEL_LIMITS:
        cut = [loss for loss in losses(row.results) if loss.cause == limit and series_of(loss) == series_of(row)]
        count = sum(loss.jobs for loss in cut)
        if count >= NOTABLE_SHARE * row.own.done:
            from_k = min((loss.k for loss in cut if loss.k is not None), default=None)
            yield findings.OutOfRoom(name, limit, count, row.own.done, from_k)


def _spending(found: list[Board], subject: Subject) -> Finding:
    rows = [row for board in found for row in board.rows]
    prices = [row.cost_usd for row in rows if row.cost_usd is not None]
    lost = 0.0
    for results in subject.sweeps:
        if results.only.wanted().keys() <= {"model"}:  # lost calls are known by model alone
            lost += sum(row.estimate_usd or 0 for row in results.lost_calls())
    replies = sum(row.own.done for row in rows)
    return Finding("cost", findings.Spending(replies, sum(prices) if prices else None, len(prices) == len(rows), lost))


VERDICT = Section(name="verdict", topic="findings", place=0, blocks=_blocks, level=lead, pools_sweeps=True)
