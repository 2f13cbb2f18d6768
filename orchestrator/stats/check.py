"""Whether a model is the same as its reference, and whether it is worse. docs/check.md has the method.

The prompts are asked in an order that is fixed beforehand, and judged at fixed looks. It keeps no state.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from orchestrator.stats.clustered import Clustered, Floats
from orchestrator.stats.horizon import Fit, Level

Verdict = Literal["same", "changed", "better", "worse", "undecided"]
ChangeKind = Literal["length", "shortest_length", "prompt_tokens", "served_id", "unanswered"]

MARGIN = 0.08  # of accuracy
MOST_CALLS = 1500
LIKELY_CALLS = 220  # to say `same`
MOST_FAILED = 0.1  # of the calls. Those that fail may be the hard ones, so with more there is no verdict.
FRESH_FOR_EACH = 2  # prompts for each of the reference's. Past that, its own noise is most of what is left.

_FIRST_LOOKS = (20, 36, 56, 80)
_GROWTH = 1.4
_LEAST_FOR_SAME = 80  # a change of length needs about this many to show
_Z_DIFFERENT = 2.6  # allows for the many looks
_Z_NOT_WORSE = 1.96
# 1% for each sign of change that can be chance. Accuracy alone ends a check, so each is tested at that one look.
_Z_CHANGED = 2.58
_LEAST_LENGTH_RATIO = 1.05
_LEAST_PAIRS = 8

_TELLING = (-0.6, 0.85)  # accuracy from the threshold, as shares of the way from it to 100%
_EASY_SHARE = 0.15  # of the prompts go to easier k, which are cheap and show a reply's length best


@dataclass(frozen=True, slots=True)
class Reply:
    score: float  # from 0 to 1; of repeats, their mean
    unanswered: float = 0  # it was cut, or gave no answer
    input_tokens: float | None = None
    output_tokens: float | None = None
    served_id: str | None = None


@dataclass(frozen=True, slots=True)
class Pair:
    """One prompt. The reference lacks a fresh one, and the model lacks one that it was not asked."""

    stratum: int  # its data set and k
    cluster: int
    reference: Reply | None
    model: Reply | None


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    reference: float | str  # tokens, a share of the replies, or an id
    model: float | str


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict  # `undecided` until it knows
    replies: int
    accuracy: float | None = None
    difference: float | None = None  # of accuracy: the model's less the reference's
    se: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    changes: Sequence[Change] = ()


def looks(most_calls: int) -> list[int]:
    """The numbers of calls after which it judges."""
    planned = list(_FIRST_LOOKS)
    while planned[-1] < most_calls:
        planned.append(round(planned[-1] * _GROWTH))
    return [calls for calls in planned if calls < most_calls] + [most_calls]


def shares_of_k(levels: Sequence[Level], threshold: float) -> dict[int, float]:
    """The share of one data set's prompts to ask at each k: most where the reference is near its horizon.

    They follow the fitted curve, and so not whether the reference got any one prompt right.
    """
    if len(levels) < 2:
        return {level.k: 1 for level in levels}
    fit = Fit(levels, threshold)
    rooms = (np.array(fit.accuracy_at([level.k for level in fit.levels])) - threshold) / (1 - threshold)
    hardest, easiest = _TELLING
    telling = [level for level, room in zip(fit.levels, rooms, strict=True) if hardest <= room <= easiest]
    easy = [level for level, room in zip(fit.levels, rooms, strict=True) if room > easiest]
    if not telling:  # only the last k before a cliff, or an end of the range, can show a loss
        telling = [easy.pop()] if easy else fit.levels[:1]
    shares: dict[int, float] = {}
    for group, share in ((telling, 1 - _EASY_SHARE * bool(easy)), (easy, _EASY_SHARE)):
        calls = sum(level.calls for level in group)
        shares |= {level.k: share * level.calls / calls for level in group}
    return shares


def in_turn(shares: Mapping[int, float], capacity: Mapping[int, int]) -> Iterator[int]:
    """Strata, in an order whose every beginning has them in those shares until one runs out."""

    def turns(stratum: int) -> Iterator[tuple[float, int]]:
        for nth in range(capacity[stratum]):
            yield (nth + 0.5) / shares[stratum], stratum

    return (stratum for _, stratum in heapq.merge(*map(turns, shares)))


def compare(pairs: Sequence[Pair], margin: float = MARGIN, *, is_last: bool = False) -> Comparison:
    """`pairs` holds the reference's unasked prompts too. `is_last`: there are no more prompts to ask."""
    known = {pair.stratum for pair in pairs if pair.reference}
    pairs = [pair for pair in pairs if pair.stratum in known]
    asked = [pair.model for pair in pairs if pair.model]
    clusters = len({pair.cluster for pair in pairs if pair.model})
    if clusters < 2:
        return Comparison("undecided", len(asked))
    difference, se = _difference(pairs, clusters)
    reach = se * _widening(_Z_DIFFERENT, clusters)
    low, high = difference - _Z_DIFFERENT * reach, difference + _Z_DIFFERENT * reach
    changes = list(
        _changes([(pair.reference, pair.model, pair.cluster) for pair in pairs if pair.reference and pair.model])
    )
    is_not_worse = difference - _Z_NOT_WORSE * reach > -margin
    may_be_better = difference > margin / 2

    verdict: Verdict = "undecided"
    if high < 0:
        verdict = "worse"
    elif low > 0:
        verdict = "better"
    elif is_not_worse and (is_last or (len(asked) >= _LEAST_FOR_SAME and not may_be_better)):
        verdict = "changed" if changes else "same"
    accuracy = sum(reply.score for reply in asked) / len(asked)
    return Comparison(verdict, len(asked), accuracy, difference, se, max(low, -1), min(high, 1), changes)


def _difference(pairs: Sequence[Pair], clusters: int) -> tuple[float, float]:
    """With its standard error, which holds the reference's own noise.

    The model's accuracy is set against the reference's at the same strata: on the same prompts as far as the two tend
    to agree, and otherwise on all of the reference's, which are more.
    """
    strata = np.unique([pair.stratum for pair in pairs], return_inverse=True)[1]
    ours = np.array([pair.model.score if pair.model else np.nan for pair in pairs])
    theirs = np.array([pair.reference.score if pair.reference else np.nan for pair in pairs])
    is_asked, is_known = ~np.isnan(ours), ~np.isnan(theirs)
    is_both = is_asked & is_known
    asked, known, both = (np.bincount(strata, each) for each in (is_asked, is_known, is_both))

    agreement = _slope(theirs[is_both], ours[is_both]) * (both > 0)
    share = asked / asked.sum()
    our_weights = is_asked / asked.sum()
    their_weights = is_both * (share * agreement / np.maximum(both, 1))[strata]
    their_weights += is_known * (share * (1 - agreement) / known)[strata]
    ours, theirs = np.nan_to_num(ours), np.nan_to_num(theirs)
    our_mean, their_mean = float(our_weights @ ours), float(their_weights @ theirs)

    pulls = our_weights * (ours - our_mean) - their_weights * (theirs - their_mean)
    by_cluster = np.bincount(np.unique([pair.cluster for pair in pairs], return_inverse=True)[1], pulls)
    # Two clusters that differ wholly are added, so that agreement so far is not taken for certainty.
    variance = (by_cluster @ by_cluster + 2 / clusters**2) * clusters / (clusters - 1)
    return our_mean - their_mean, math.sqrt(variance)


def _slope(theirs: Floats, ours: Floats) -> float:
    if len(theirs) < _LEAST_PAIRS or not theirs.var():
        return 1
    return float(np.clip(np.mean((theirs - theirs.mean()) * ours) / theirs.var(), 0, 1))


def _changes(both: Sequence[tuple[Reply, Reply, int]]) -> Iterator[Change]:
    sent = [(old.input_tokens, new.input_tokens) for old, new, _ in both if old.input_tokens and new.input_tokens]
    if len(sent) >= _LEAST_PAIRS and 2 * sum(old != new for old, new in sent) > len(sent):
        before, now = np.mean(sent, axis=0)
        yield Change("prompt_tokens", float(before), float(now))

    written = [
        (old.output_tokens, new.output_tokens, at) for old, new, at in both if old.output_tokens and new.output_tokens
    ]
    if len(written) >= _LEAST_PAIRS:
        # A model may write less on easy prompts and more on hard ones. Sorting by the product favours neither side.
        written.sort(key=lambda each: each[0] * each[1])
        shortest = written[: max(round(_EASY_SHARE * len(written)), _LEAST_PAIRS)]
        if change := _length_change("length", written) or _length_change("shortest_length", shortest):
            yield change

    if len(both) >= _LEAST_PAIRS:
        before, now, clusters = np.array([(old.unanswered, new.unanswered, at) for old, new, at in both]).T
        if _is_not_zero(Clustered.of(now - before, clusters.astype(np.int64)), padded=True):
            yield Change("unanswered", float(before.mean()), float(now.mean()))

    old_ids = Counter(old.served_id for old, _, _ in both if old.served_id)
    new_ids = Counter(new.served_id for _, new, _ in both if new.served_id and new.served_id not in old_ids)
    if old_ids and new_ids:
        yield Change("served_id", old_ids.most_common(1)[0][0], new_ids.most_common(1)[0][0])


def _length_change(kind: ChangeKind, written: Sequence[tuple[float, float, int]]) -> Change | None:
    before, now, clusters = np.array(written, dtype=np.float64).T
    ratio = Clustered.of(np.log(now / before), clusters.astype(np.int64))
    if abs(ratio.mean) <= math.log(_LEAST_LENGTH_RATIO) or not _is_not_zero(ratio):
        return None
    return Change(kind, math.exp(np.log(before).mean()), math.exp(np.log(now).mean()))


def _is_not_zero(found: Clustered, *, padded: bool = False) -> bool:
    if found.clusters < _LEAST_PAIRS:
        return False
    variance = found.se**2 + padded * 2 / found.clusters**2
    return abs(found.mean) > _Z_CHANGED * _widening(_Z_CHANGED, found.clusters) * math.sqrt(variance)


def _widening(z: float, clusters: int) -> float:
    """As Student's t does, few clusters widen an interval."""
    return 1 + (z**2 + 1) / (4 * (clusters - 1))
