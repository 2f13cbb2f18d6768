"""Twins of a story. Each does the same to every line, so that no twin gives the answer away."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from orchestrator.model.sample import Dataset, Fact, Gender, Sample
from orchestrator.model.twins import UNKNOWN, NoTwinError, Twin
from orchestrator.tasks.ancestry import wording
from orchestrator.tasks.ancestry.layout import TRUE_LINE, Layout
from orchestrator.tasks.ancestry.names import GENDERS, first_names
from orchestrator.tasks.ancestry.solver import checked
from orchestrator.tasks.generating.draws import Draws

_MOST_DISTRACTIONS = 10  # for each line


def twins(sample: Sample, wanted: Sequence[Twin], dataset: Dataset, seed: int) -> list[Sample]:
    """The original, and then its twins."""
    layout = Layout.of(sample)
    if layout is None or sample.story != wording.sentences(sample.facts, sample.given):
        raise NoTwinError("its text is not that of its facts")
    made = [sample]
    for twin in wanted:
        other = checked(_MAKERS[twin](sample, layout, Draws(seed, sample.sample_id, twin)))
        if other.verdict != "proved":
            raise AssertionError(f"The {twin} twin of {sample.sample_id} does not prove its label: {other.proof}")
        if not other.facts or other.facts == sample.facts:
            raise NoTwinError(f"no {twin} twin can be made of it")
        made.append(replace(other, story=wording.sentences(other.facts, other.given), truth=other.expected))
    return made


def _ordered(sample: Sample, layout: Layout, draws: Draws) -> Sample:
    """Tell the facts step by step, from the bottom up. Padding keeps its places."""
    steps = {place: step for place, fact in enumerate(sample.facts) if (step := layout.step_of(fact))}
    order = sorted(steps, key=steps.__getitem__)
    if order == list(steps):
        order.reverse()
    facts = list(sample.facts)
    for place, source in zip(steps, order, strict=True):
        facts[place] = sample.facts[source]
    return replace(sample, facts=tuple(facts))


def _distracted(sample: Sample, layout: Layout, draws: Draws) -> Sample:
    """Some people get a child, who leads nowhere."""
    count = min(max(layout.k // 2, 1), _MOST_DISTRACTIONS)
    steps = draws.dealt(range(1, layout.k + 1))
    chosen_steps = [next(steps) for _ in range(count)]
    parents = [line[step] for step in chosen_steps for line in layout.lines]
    unused = {gender: draws.dealt(_unused_names(sample, gender, len(parents))) for gender in GENDERS}
    facts, genders = list(sample.facts), dict(sample.genders)
    for parent in parents:
        gender = draws.pick(GENDERS)
        child = next(unused[gender])
        genders[child] = gender
        fact = wording.fact(child, "parent", parent, genders, names_upper=draws.fraction() < 0.5)
        facts.insert(draws.below(len(facts) + 1), fact)
    return replace(sample, facts=tuple(facts), genders=genders)


def _unused_names(sample: Sample, gender: Gender, count: int) -> list[str]:
    used = Counter(sample.genders.values())[gender]
    return [name for name in first_names(gender, used + count, sample.name_set) if name not in sample.genders]


def _renamed(sample: Sample, layout: Layout, draws: Draws) -> Sample:
    """Everyone gets another name from the story's own pool, so that its names are no rarer or longer."""
    names: dict[str, str] = {}
    for gender in GENDERS:
        people = [name for name, own in sample.genders.items() if own == gender]
        ring = [*draws.dealt(people), *draws.dealt(_unused_names(sample, gender, 0))]
        shift = max(1, min(len(people), len(ring) - len(people)))
        names |= {name: ring[(place + shift) % len(ring)] for place, name in enumerate(ring[: len(people)])}
    asked, options = names[sample.given["asked"]], [names[option] for option in sample.given["options"]]
    return replace(
        sample,
        facts=tuple((names[a], term, names[b]) for a, term, b in sample.facts),
        genders={names[name]: gender for name, gender in sample.genders.items()},
        question=wording.question(asked, options),
        expected=names[sample.expected],
        given={**sample.given, "asked": asked, "options": options},
    )


def _changed(sample: Sample, layout: Layout, draws: Draws) -> Sample:
    """The true line crosses another at one step."""
    step = 1 + draws.below(layout.k)
    own, other = layout.lines[TRUE_LINE], draws.pick(layout.lines[TRUE_LINE + 1 :])
    swapped = {own[step]: other[step], other[step]: own[step]}

    def crossed(fact: Fact) -> Fact:
        if layout.step_of(fact) != step:
            return fact
        a, term, b = fact
        lower, upper = sorted((a, b), key=lambda name: layout.places[name].step)
        relation = wording.MEANINGS[term][0]
        return wording.fact(lower, relation, swapped.get(upper, upper), sample.genders, names_upper=b == upper)

    return replace(sample, facts=tuple(map(crossed, sample.facts)), expected=other[-1])


def _unanswerable(sample: Sample, layout: Layout, draws: Draws) -> Sample:
    """Every line loses the same step. Were the true line alone broken, its two loose ends would give it away."""
    step = draws.pick(range(2, layout.k) or range(1, layout.k + 1))
    return replace(sample, facts=tuple(fact for fact in sample.facts if layout.step_of(fact) != step), expected=UNKNOWN)


_MAKERS: Mapping[Twin, Callable[[Sample, Layout, Draws], Sample]] = {
    "ordered": _ordered,
    "distracted": _distracted,
    "renamed": _renamed,
    "changed": _changed,
    "unanswerable": _unanswerable,
}
