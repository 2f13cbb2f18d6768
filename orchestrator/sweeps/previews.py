"""The first prompts of a sweep's cells, and how long its prompts are."""

from bisect import bisect_left
from collections import defaultdict
from itertools import islice

from orchestrator.model.sample import Dataset
from orchestrator.prompts.strategy import Message
from orchestrator.sweeps.sweep import Sweep
from orchestrator.sweeps.tokens import likely_input_tokens

_MOST_KS = 32  # of a generator. With more, each preview is a quarter as deep as the last.
_MOST_STEPS = 2000  # in the previews of one k of a generator, whose deep samples are slow to make

Previews = dict[tuple[str, int | None, str], list[list[Message]]]  # by data set, k and strategy


def preview_prompts(sweep: Sweep, each_dataset: int) -> Previews:
    """Render about `each_dataset` prompts of each data set, which also shows any fault in a template."""
    previews: Previews = {}
    for dataset in sweep.datasets:
        renderers = {strategy.name: strategy.renderer(dataset) for strategy in sweep.strategies}
        ks = _previewed_ks(dataset)
        for k in ks:
            count = each_dataset // len(ks)
            if dataset.seek and k:
                count = min(count, _MOST_STEPS // k)
            samples = list(islice(dataset.samples(k), max(1, count)))
            for name, render in renderers.items():
                previews[dataset.name, k, name] = [render(sample) for sample in samples]
    return previews


def _previewed_ks(dataset: Dataset) -> list[int | None]:
    ks = list(dataset.counts)
    if not dataset.seek or len(ks) <= _MOST_KS:
        return ks
    chosen = [ks[-1]]
    for k in reversed(ks):
        if k == ks[0] or 4 * (k or 0) <= (chosen[-1] or 0):
            chosen.append(k)
    return chosen[::-1]


class PromptLengths:
    """The likely input tokens of a cell's prompts. Between two k that were previewed they grow in a straight line."""

    def __init__(self, previews: Previews) -> None:
        self._means = {key: sum(map(likely_input_tokens, each)) / len(each) for key, each in previews.items()}
        self._ks: dict[str, list[int]] = defaultdict(list)
        for dataset, k in dict.fromkeys(key[:2] for key in previews):
            if k is not None:
                self._ks[dataset].append(k)

    def __call__(self, dataset: str, strategy: str, k: int | None) -> float:
        if k is None or (dataset, k, strategy) in self._means:
            return self._means[dataset, k, strategy]
        after = bisect_left(self._ks[dataset], k)
        low, high = self._ks[dataset][after - 1 : after + 1]
        shorter, longer = self._means[dataset, low, strategy], self._means[dataset, high, strategy]
        return shorter + (longer - shorter) * (k - low) / (high - low)
