"""What twins need to know about family stories."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from orchestrator.model.sample import Dataset, Fact, Gender, Sample, given_pair
from orchestrator.model.twins import UNKNOWN
from orchestrator.tasks.generating.coined import coined_names
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.generating.words import words
from orchestrator.tasks.kinship import solver
from orchestrator.tasks.kinship.sentences import ask, state
from orchestrator.tasks.kinship.telling import name_list
from orchestrator.tasks.kinship.terms import ALLOWED, GENDERS, Kin, gender_of, spell
from orchestrator.tasks.kinship.ties import given_ties
from orchestrator.tasks.twinning.stories import Sentence, Story, sentences_of
from orchestrator.tasks.twinning.twins import TwinMaker, other_names

_CHILD, _SIBLING = (0, 1), (1, 1)
_NEAR_RELATIONS = ((1, 0), _CHILD, _SIBLING, (0, 0))
_FURTHER_RELATIONS = ((2, 0), (0, 2), (2, 1), (1, 2))
_NAMES_OF_NO_GENDER = ("Alex", "Robin", "Sam", "Jordan", "Casey", "Morgan", "Riley", "Taylor", "Jamie", "Avery")


def _story(sample: Sample, draws: Draws) -> Story:
    assert sample.query
    sentences = sentences_of(sample.story, sample.facts, words()["pronoun_sentence"] + words()["plain_sentence"])
    genders = {b: gender for _, term, b in sample.facts if (gender := gender_of(term))} | dict(sample.genders)
    if sentences is None:
        by_terms = {b for _, term, b in sample.facts if gender_of(term)}
        sentences = tuple(_sentence(fact, genders, fact[0] not in by_terms, draws) for fact in sample.facts)
    return Story(sentences, sample.query, genders | _told_genders(sentences))


def _sentence(fact: Fact, genders: Mapping[str, Gender], needs_pronoun: bool, draws: Draws) -> Sentence:
    if fact[0] not in genders:
        return Sentence.drawn(fact, draws.pick(words()["plain_sentence"]), draws)
    forms = words()["pronoun_sentence"]
    if not needs_pronoun:
        forms = forms + words()["plain_sentence"]
    return Sentence.drawn(fact, draws.pick(forms), draws, their="his" if genders[fact[0]] == "male" else "her")


def _told_genders(sentences: Sequence[Sentence]) -> dict[str, Gender]:
    """The genders that the text tells. The solver must be given none that the model cannot see."""
    told: dict[str, Gender] = {}
    for (a, term, b), form, fillers in sentences:
        if "{their}" in form:
            told[a] = "male" if fillers["their"] == "his" else "female"
        gender = gender_of(term)
        if gender:
            told[b] = gender
    return told


def _solved(story: Story, like: Sample, dataset: Dataset) -> Sample | None:
    genders = _told_genders(story.sentences)
    label = like.expected
    checked = solver.check(story.facts, story.query, label, genders)
    if checked.possible == (solver.UNRELATED,):
        label = UNKNOWN
        checked = replace(checked, verdict="proved", proof=f"{checked.proof} So the answer is {UNKNOWN}.")
    elif checked.verdict == "wrong" and len(checked.possible) == 1 and _is_offered(checked.possible[0], dataset):
        (label,) = checked.possible
        checked = solver.check(story.facts, story.query, label, genders)
    if checked.verdict != "proved":
        return None
    given = given_pair(story.query, story.genders)
    if dataset.seek:  # a generator's
        given |= given_ties(checked.chain, story.query, label)
    return replace(
        like,
        story=story.text(),
        question=ask(story.query),
        expected=label,
        truth=UNKNOWN if label == UNKNOWN else state(story.query, label),
        query=story.query,
        facts=story.facts,
        genders=story.genders,
        possible=checked.possible,
        chain=checked.chain,
        proof=checked.proof,
        given=given,
    )


def _is_offered(label: str, dataset: Dataset) -> bool:
    if dataset.open_labels:
        return "-in-law" not in label  # there is no agreed word for most distant ones
    return label in ALLOWED or label in dataset.labels


def _other_relations(story: Story, sentence: Sentence) -> list[str]:
    """Terms for a changed twin: of the same gender, as the name stays, and no further than the story's reach."""
    _, term, b = sentence.fact
    near = [spell(Kin(up, down, gender)) for up, down in _NEAR_RELATIONS for gender in GENDERS]
    relations: tuple[tuple[int, int], ...] = _NEAR_RELATIONS
    if term not in near and b in story.genders:  # few know "pibling" or "nibling"
        relations += _FURTHER_RELATIONS
    others = (spell(Kin(up, down, story.genders.get(b))) for up, down in relations)
    return [other for other in others if other != term]


def _other_names(story: Story, like: Sample, draws: Draws) -> dict[str, str]:
    everyone = story.names
    names: dict[str, str] = {}
    for gender in (*GENDERS, None):
        group = [name for name in everyone if story.genders.get(name) == gender]
        taken = {*everyone, *names.values()}
        names |= other_names(group, _unused_names(like, gender, taken, len(group)), draws)
    return names


def _unused_names(like: Sample, gender: Gender | None, taken: set[str], needed: int) -> list[str]:
    """Unused names of the sample's name set, with coined ones where those are too few."""
    if gender is None:
        return [name for name in _NAMES_OF_NO_GENDER if name not in taken]
    unused = [name for name in name_list(like.name_set or "common", gender) if name not in taken]
    if len(unused) < needed:
        unused += [name for name in coined_names(gender) if name not in taken]
    return unused


def _with_newcomers(story: Story, like: Sample, count: int, draws: Draws) -> Story:
    """The story with more children and siblings, since anyone may have one more of those."""
    people, sentences, genders = story.names, list(story.sentences), dict(story.genders)
    taken = set(people)
    for _ in range(count):
        gender = draws.pick(GENDERS)
        unused = _unused_names(like, gender, taken, 1)
        if not unused:
            continue
        newcomer = draws.pick(unused)
        taken.add(newcomer)
        genders[newcomer] = gender
        term = spell(Kin(*draws.pick((_CHILD, _SIBLING)), gender))
        sentences.append(_sentence((draws.pick(people), term, newcomer), genders, False, draws))
    return Story(tuple(sentences), story.query, genders)


FAMILIES = TwinMaker(
    story=_story,
    solved=_solved,
    other_relations=_other_relations,
    other_names=_other_names,
    with_newcomers=_with_newcomers,
)
