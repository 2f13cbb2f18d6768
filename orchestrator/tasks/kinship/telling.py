"""Turns a chain into a story: names, a sentence for each fact, a shuffle, and the solver's check."""

import itertools
from collections.abc import Mapping, Sequence
from functools import cache

from orchestrator.model.sample import Fact, Sample, given_pair
from orchestrator.tasks.generating.coined import coined_names
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.generating.splits import mark_split
from orchestrator.tasks.generating.streams import Slot
from orchestrator.tasks.generating.words import words
from orchestrator.tasks.kinship.chains import Chain, Link
from orchestrator.tasks.kinship.sentences import ask, state
from orchestrator.tasks.kinship.solver import check
from orchestrator.tasks.kinship.terms import GENDERS, gender_of
from orchestrator.tasks.kinship.ties import given_ties
from orchestrator.tasks.kinship.tree import backwards, term_for


class _Blanks(dict[str, str]):
    """Fills a sentence: the fact's own words, and a drawn value for any other placeholder."""

    draws: Draws

    def __missing__(self, variable: str) -> str:
        return self.draws.pick(words()[variable])


def tell(chain: Chain, label: str, slot: Slot, name_set: str, noise: Sequence[str]) -> Sample:
    # The two name sets of one story share these draws, so they differ in the names alone.
    draws = slot.draws("telling")
    links = [  # at k = 1 the answer is stated, as a control
        link if slot.k == 1 or draws.below(2) else Link(link.end, backwards(link.moves), link.start)
        for link in draws.dealt(chain.links + chain.noise(noise))
    ]
    names = _names(links, slot, name_set)
    facts = tuple((names[start], term_for(moves, end), names[end]) for start, moves, end in links)
    genders = {name: GENDERS[person & 1] for person, name in names.items()}
    query = names[chain.first], names[chain.last]
    checked = check(facts, query, label, genders)
    if checked.verdict != "proved" or len(checked.chain) != slot.k:
        raise AssertionError(f"{slot} does not prove its label in k facts: {checked.proof}")
    pair_id = "-".join((slot.story_id, *noise))
    return Sample(
        sample_id=pair_id if name_set == "common" else f"{pair_id}-{name_set}",
        k=slot.k,
        story=_story(facts, genders, draws),
        question=ask(query),
        expected=label,
        kind="kinship",
        truth=state(query, label),
        query=query,
        facts=facts,
        genders=genders,
        name_set=name_set,
        pair_id=pair_id,
        verdict=checked.verdict,
        possible=checked.possible,
        chain=checked.chain,
        proof=checked.proof,
        given=given_pair(query, genders) | given_ties(checked.chain, query, label),
        facets={"noise": ", ".join(noise)} if noise else {},
    )


@cache
def name_list(name_set: str, gender: str) -> list[str]:
    if name_set == "wildcard":
        return words()[f"wildcard_{gender}_name"]
    return words()[f"{gender}_name"] + words()[f"more_{gender}_name"]


def _names(links: Sequence[Link], slot: Slot, name_set: str) -> dict[int, str]:
    draws = slot.draws("names")
    decks = [
        itertools.chain(draws.dealt(name_list(name_set, gender)), draws.dealt(coined_names(gender)))
        for gender in GENDERS
    ]
    people = dict.fromkeys(person for link in links for person in (link.start, link.end))
    names = {person: next(decks[person & 1]) for person in people}
    mark_split(slot, names, list(people), lambda person: GENDERS[person & 1])
    return names


def _story(facts: Sequence[Fact], genders: Mapping[str, str], draws: Draws) -> str:
    """A sentence for each fact. Nobody's gender is left to their name: where no term gives it, a pronoun does."""
    with_pronoun, plain = words()["pronoun_sentence"], words()["plain_sentence"]
    either = with_pronoun + plain
    gender_told = {b for _, term, b in facts if gender_of(term)}
    blanks = _Blanks()
    blanks.draws = draws
    sentences = []
    recent: list[str] = []
    for a, term, b in facts:
        forms = either if a in gender_told else with_pronoun
        form = draws.pick(forms)
        while form in recent:
            form = draws.pick(forms)
        recent = [form, *recent[: len(with_pronoun) // 2]]
        blanks.update(a=a, b=b, term=term, their="his" if genders[a] == "male" else "her")
        sentences.append(form.format_map(blanks))
    return " ".join(sentences)
