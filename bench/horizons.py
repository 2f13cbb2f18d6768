"""What the search for a horizon takes, and how often it is right. `bench.findings` runs these rows.

A step of a story is 34 tokens to read. Unless a row says otherwise, a model writes 1,500 tokens and 80 for each step.
"""

import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from bench.measure import Targets
from orchestrator.stats.intervals import Z_95
from orchestrator.sweeps.auto_cap import AutoCap, raised
from orchestrator.sweeps.estimates import Load
from orchestrator.sweeps.loading import load_sweep
from orchestrator.sweeps.outlook import search_estimates
from orchestrator.sweeps.previews import PromptLengths, preview_prompts
from orchestrator.sweeps.searches import pilot_calls, searches_of
from orchestrator.sweeps.stored_jobs import CellMeans, StoredJobs
from tests.stopping import simulating as sim
from tests.stopping.curves import THRESHOLD, Curve, flat_curve, length_ratios, made_curve, real_curves

LEAST_COVERAGE = 0.92  # by chance, 400 runs of a true 95% interval fall below this once in 250 times
MOST_CUT_SHARE = 0.1
PILOT = 3
TOKENS_A_STEP = (0, 20, 80, 150)
OUTPUT_PRICE = 8  # times that of input

Draw = Callable[[int], Curve]


def real(*, late: bool | None, held_out: bool = True, crosses: bool = True) -> Draw:
    def draw(seed: int) -> Curve:
        curves = [each for each in real_curves() if (each.is_held_out, each.crosses) == (held_out, crosses)]
        curves = [each for each in curves if late in (None, each.is_late)]
        return curves[seed % len(curves)]

    return draw


def made(shape: str) -> Draw:
    return lambda seed: made_curve(shape, np.random.default_rng(seed))


def input_tokens(k: int) -> int:
    return 100 + 34 * k


def output_tokens(k: int, a_step: int = 80) -> int:
    return 1500 + a_step * k if a_step else 20


def searching(
    draw: Draw,
    target: float = 0.2,
    most_calls: float = np.inf,
    most_rounds: float = np.inf,
    *,
    few_rounds: bool = False,
) -> Callable[[int], tuple[str, bool]]:
    def measure(runs: int) -> tuple[str, bool]:
        trials = []
        for seed in range(runs):
            curve = draw(seed)
            found = sim.find_horizon(curve.accuracy, seed, target=target, few_rounds=few_rounds)
            tokens = sum(calls * (input_tokens(k) + output_tokens(k)) for k, calls in found.calls_by_k.items())
            (finding,) = found.findings
            trials.append(
                (found.calls, found.rounds, tokens, sim.holds(finding, curve.horizon), finding.stopped == "gave_up")
            )
        calls, rounds, tokens, covered, gave_up = np.array(trials).T
        figure = (
            f"median {np.median(calls):,.0f} calls (9 in 10 under {np.percentile(calls, 90):,.0f}), "
            f"{np.median(tokens) / 1e6:.2f} million tokens, {np.median(rounds):.0f} rounds, "
            f"coverage {covered.mean():.1%}, gave up {gave_up.mean():.1%}"
        )
        is_cheap = np.median(calls) <= most_calls and np.median(rounds) <= most_rounds
        return figure, bool(is_cheap and covered.mean() >= LEAST_COVERAGE)

    return measure


def floor(target: float, runs: int) -> tuple[str, bool]:
    """The calls that a 95% interval takes if each curve's slope is known, and every call is made at its horizon."""
    calls = []
    for curve in map(real(late=True), range(runs)):
        before, after = curve.accuracy(curve.horizon / (1 + target)), curve.accuracy(curve.horizon * (1 + target))
        calls.append(THRESHOLD * (1 - THRESHOLD) * (2 * Z_95 / (before - after)) ** 2)
    return f"median {np.median(calls):,.0f} calls", True


def cut_replies(a_step: int, runs: int) -> tuple[str, bool]:
    """Under `max_tokens: auto`. A round takes its caps before it learns, and lengths vary as real replies' do."""
    shares = []
    for seed in range(runs):
        rng, caps = np.random.default_rng(seed), AutoCap()
        wasted = kept = 0
        for asked in sim.find_horizon(real(late=True)(seed).accuracy, seed).history:
            ks = list(asked.elements())
            lengths = (rng.choice(length_ratios(), len(ks)) * [output_tokens(k, a_step) for k in ks]).astype(int)
            for k, length in zip(ks, lengths, strict=True):
                cap = caps.cap_for(input_tokens(k))
                while length > cap:
                    wasted += cap
                    cap = raised(cap)
                kept += length
            for k, length in zip(ks, lengths, strict=True):
                caps.learn(input_tokens(k), int(length))
        shares.append(wasted / (wasted + kept))
    return f"mean {np.mean(shares):.2%} of output tokens, most {max(shares):.1%}", np.mean(shares) <= MOST_CUT_SHARE


def estimates(draw: Draw, runs: int) -> tuple[str, bool]:
    """The cost that a pilot projects for ±20%, over the cost that the search then has."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "s.yaml"
        file.write_text(
            "accounts: {a: {provider: vllm, base_url: 'http://127.0.0.1:9/v1', models: [m]}}\nmodels: m\n"
            "datasets: [{source: ancestry, k: 1-10000, limit: 5000}]\nstrategies: free\nuntil: {horizon: 0.2}\n"
        )
        sweep = load_sweep(file, None)
    lengths = PromptLengths(preview_prompts(sweep, 1))
    calls = pilot_calls(PILOT, searches_of(sweep)[0].goal)
    ratios = []
    for seed in range(runs):
        curve, a_step, rng = draw(seed), TOKENS_A_STEP[seed % len(TOKENS_A_STEP)], np.random.default_rng(seed)
        cells = []
        for prefix in sim.find_horizon(curve.accuracy, seed, pilot_calls=calls).prefixes:
            k, count = prefix.stream.k, prefix.asked
            written = rng.choice(length_ratios(), count).mean() * output_tokens(k, a_step)
            counts = (count, int(prefix.scores.sum()), 0, 0, 0)
            cells.append(CellMeans("m", "ancestry", "free", k, *counts, input_tokens(k), written, None, None))
        settled = Counter({("m", "ancestry", "free", cell.k): cell.replies for cell in cells})
        (estimate,) = search_estimates(sweep, lengths, StoredJobs(settled, measured=cells))
        asked = sim.find_horizon(curve.accuracy, seed).calls_by_k
        whole = sum((Load(1, input_tokens(k), output_tokens(k, a_step)) * count for k, count in asked.items()), Load())
        ratios.append(_cost(estimate.kept + estimate.rest[1]) / _cost(whole))
    within = np.mean(np.abs(np.log2(ratios)) <= 1)
    low, middle, high = np.percentile(ratios, [10, 50, 90])
    return (
        f"{within:.0%} within a factor of two; median {middle:.2f}, 8 in 10 from {low:.2f} to {high:.2f}",
        within > 0.5,
    )


def _cost(load: Load) -> float:
    return load.input_tokens + OUTPUT_PRICE * load.output_tokens


ROWS: dict[str, Callable[[int], tuple[str, bool]]] = {
    "horizon, ±20%, late 2025": searching(real(late=True), 0.2, 320, 10),
    "horizon, ±10%, late 2025": searching(real(late=True), 0.1, 900),
    "horizon, ±20%, late 2025, floor": partial(floor, 0.2),
    "horizon, ±10%, late 2025, floor": partial(floor, 0.1),
    "horizon, ±20%, late 2025, in batches": searching(real(late=True), few_rounds=True),
    "horizon, ±20%, late 2025, tuned on": searching(real(late=True, held_out=False)),
    "horizon, ±20%, late 2025, extrapolated": searching(real(late=True, crosses=False)),
    "horizon, ±20%, early 2025": searching(real(late=False)),
    "horizon, ±20%, cliffs": searching(made("cliff")),
    "horizon, ±20%, plateaus": searching(made("plateau")),
    "horizon, ±20%, exponential decay": searching(made("exponential")),
    "horizon, below 1": searching(lambda seed: flat_curve(0.25), most_calls=40),
    "horizon, above 10,000, always right": searching(lambda seed: flat_curve(1.0), most_calls=40),
    "horizon, above 10,000, 95% right": searching(lambda seed: flat_curve(0.95), most_calls=40),
    "horizon, cut replies, 150 tokens a step": partial(cut_replies, 150),
    "horizon, estimate after a pilot, late 2025": partial(estimates, real(late=True)),
    "horizon, estimate after a pilot, early 2025": partial(estimates, real(late=False)),
    "horizon, estimate after a pilot, logistic": partial(estimates, made("logistic")),
}


def measure_horizons(targets: Targets, only: str, runs: int) -> None:
    for name, measure in ROWS.items():
        if only in name:
            targets.check(f"{name}, {runs} runs", *measure(runs))
