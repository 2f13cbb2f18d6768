"""How fast data sets are audited and generated, and how well the built-ins can be guessed.

python bench/datasets.py speed [--clutrr PATH]
python bench/datasets.py guessing [--samples N]
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path

from orchestrator.datasets.sample import Sample
from orchestrator.datasets.selection import Selection
from orchestrator.datasets.sources import open_datasets
from orchestrator.errors import InfersweepError
from orchestrator.scoring.routes import end_point

SEED = 1
GUESSED_K = {"kinship-generated": (2, 3, 6, 10, 12), "lineage": (2, 5, 10, 20, 50, 200), "spatial": (2, 3, 6, 10, 50)}


def stream(source: str, **options: object) -> Iterator[Sample]:
    selection = Selection.model_validate({"source": source, **options})
    for dataset in open_datasets(selection, base_dir=Path.cwd(), seed=SEED, connect=None):
        for k in dataset.counts:
            yield from dataset.samples(k)


def time_stream(title: str, samples: Iterator[Sample]) -> None:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    try:
        verdicts = Counter(sample.verdict for sample in samples)
    except InfersweepError as error:
        print(f"{title}: not measured. {error}")
        return
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    print(f"{title}: {wall_s:.2f} s, {cpu_s:.2f} s of CPU ({tally})")


def speed(clutrr: str) -> None:
    time_stream("Audit of CLUTRR", stream(clutrr))
    time_stream("kinship", stream("kinship"))
    time_stream("kinship-generated, k = 10", stream("kinship-generated", k=10, limit=10_000))
    time_stream("lineage, k = 200", stream("lineage", k=200, limit=100))
    time_stream("spatial, k = 10", stream("spatial", k=10, limit=10_000))


def answer(sample: Sample) -> Hashable:
    """What a guess must get right to count. For a route, that is its end point."""
    return end_point(sample.expected) if sample.kind == "route" else sample.expected


def own_sentence(sample: Sample) -> Hashable:
    """The asked person's gender, the term of the one fact that names them, and their side of it."""
    assert sample.query
    asked = sample.query[1]
    _, term, second = sample.chain[-1]
    return sample.genders.get(asked), term, second == asked


def guessing_scores(samples: Sequence[Sample], clue: Callable[[Sample], Hashable]) -> tuple[float, float]:
    """The share right when each clue gets its commonest answer: among the other stories, and among all of them.

    The second has seen the answers, so no guesser with this clue can beat it. A tie earns its expected score.
    """
    stories = {sample.template or sample.sample_id: (clue(sample), answer(sample)) for sample in samples}
    table: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for seen, right in stories.values():
        table[seen][right] += 1
    held_out = 0.0
    for answers in table.values():
        for right, count in answers.items():
            others = answers - Counter([right])
            most = max(others.values(), default=0)
            if most and others[right] == most:
                held_out += count / list(others.values()).count(most)
    return held_out / len(stories), sum(max(answers.values()) for answers in table.values()) / len(stories)


def print_row(source: str, k: object, samples: Sequence[Sample]) -> None:
    _, commonest = guessing_scores(samples, lambda _: None)
    held_out, ceiling = guessing_scores(samples, own_sentence)
    answers = len(set(map(answer, samples)))
    print(f"| `{source}` | {k} | {answers:,} | {commonest:.1%} | {held_out:.1%} | {ceiling:.1%} |", flush=True)


def guessing(count: int) -> None:
    print("| Source | k | Answers | Commonest | Own sentence | Own sentence, ceiling |\n|---|---|---|---|---|---|")
    print_row("kinship", "2 to 6", list(stream("kinship")))
    for source, ks in GUESSED_K.items():
        for k in ks:
            print_row(source, k, list(stream(source, k=k, limit=count)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", nargs="?", choices=("speed", "guessing"), default="speed")
    parser.add_argument("--clutrr", default="clutrr", help="a CLUTRR file or folder; by default the published set")
    parser.add_argument("--samples", type=int, default=2_700, help="for each k of a generated source")
    arguments = parser.parse_args()
    if arguments.what == "speed":
        speed(arguments.clutrr)
    else:
        guessing(arguments.samples)


if __name__ == "__main__":
    main()
