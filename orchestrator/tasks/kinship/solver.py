"""Does a label follow from the facts?

The world: one marriage each, of a man and a woman; children belong to a couple; different names are different
people; nobody marries a sibling or is their own ancestor. A stated uncle, aunt, nephew or niece is by blood, and an
answer may also be one by marriage. An unnamed relative may be anyone of the same sex and parents, and families are
otherwise linked only as stated. The solver lists every family that fits and reads the relation off each.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from orchestrator.model.sample import Fact, Gender, Verdict
from orchestrator.tasks.graphs import neighbours_of, reach, shortest_chain
from orchestrator.tasks.kinship.family import Family, OutOfWorkError, WorkBudget
from orchestrator.tasks.kinship.family_search import KinFact, families
from orchestrator.tasks.kinship.terms import Kin, canonical, meaning, spell

MAX_FACTS = 2_000
MAX_TERM_GENERATIONS = 1_001  # a cousin 1,000 facts away
MAX_STEPS = 2_000_000  # about a second
UNRELATED = "unrelated"  # in `possible`: no fact links the two
NO_TERM = "no-term"  # in `possible`: linked in a way that has no word, such as a son's wife's father


@dataclass(frozen=True, slots=True)
class SolverResult:
    verdict: Verdict
    possible: tuple[str, ...] = ()  # every answer that the facts allow, in alphabetical order
    chain: tuple[Fact, ...] = ()  # the fewest facts that lead from a to b, in that order, each as it was stated
    proof: str = ""


def check(
    facts: Sequence[Fact], query: tuple[str, str] | None, label: str, genders: Mapping[str, Gender] | None = None
) -> SolverResult:
    """Judge "b is a's `label`" for the query (a, b). Never raises, and gives up as `unchecked` past its limits."""
    if not facts or query is None:
        return SolverResult(
            "unchecked", proof="There are no facts to check." if query else "There is no query to check."
        )
    if reason := _beyond_scope(facts, query, label):
        return SolverResult("unchecked", proof=reason)
    chain = shortest_chain(facts, query)
    try:
        return _judge(_as_links(facts), query, label, genders or {}, chain)
    except OutOfWorkError:
        return SolverResult(
            "unchecked",
            chain=chain,
            proof="The facts fit too many families to try them all. State genders, or use nearer terms "
            "(a father's mother for a grandmother).",
        )


def _beyond_scope(facts: Sequence[Fact], query: tuple[str, str], label: str) -> str | None:
    if len(facts) > MAX_FACTS:
        return f"There are {len(facts):,} facts, and the solver takes at most {MAX_FACTS:,}."
    if query[0] == query[1]:
        return f"The query names {query[0]} twice."
    for term in dict.fromkeys((label, *(fact[1] for fact in facts))):
        kin = meaning(term)
        if kin is None:
            return f"'{term[:80]}' is not a kin term that the solver knows."
        if kin.up + kin.down > MAX_TERM_GENERATIONS:
            return f"'{term[:80]}' spans more than {MAX_TERM_GENERATIONS} generations."
    return None


def _judge(
    links: list[KinFact], query: tuple[str, str], label: str, genders: Mapping[str, Gender], chain: tuple[Fact, ...]
) -> SolverResult:
    a, b = query
    budget = WorkBudget(MAX_STEPS)
    asked: list[KinFact] = []
    # Groups that no fact joins cannot affect each other, so one family is enough for all but the asked one.
    groups = [links] if len(chain) == len(links) else _groups(links)
    for group in groups:
        if chain and any(a in (first, second) for first, _, second in group):
            asked = group
        elif not any(families(group, genders, budget)):
            return _contradiction(group, genders, chain, budget)
    if not chain:
        return SolverResult("wrong", (UNRELATED,), proof=f"No chain of facts links {a} to {b}.")

    wanted = canonical(label) or label
    possible: set[str] = set()
    holds_somewhere = False
    counter_example = ""
    for family, people in families(asked, genders, budget):
        relations = family.relations(people[a], people[b])
        terms = sorted({spell(kin) for kin in relations}) or [NO_TERM]
        possible.update(terms)
        if _holds(wanted, relations):
            holds_somewhere = True
        elif not counter_example:
            counter_example = _describe(family, people, query, terms)
    if not possible:
        return _contradiction(asked, genders, chain, budget)
    answers = tuple(sorted(possible))
    if not counter_example:
        by_chain = len(chain) == len(asked) or _chain_suffices(chain, query, wanted, genders, budget)
        stated = _sentences(chain if by_chain else _as_facts(asked))
        return SolverResult("proved", answers, chain, f"{stated}. So {b} is {a}'s {wanted}.")
    if holds_somewhere:
        return SolverResult(
            "ambiguous", answers, chain, f"{b} may be {a}'s {wanted}, but need not be. {counter_example}"
        )
    return SolverResult("wrong", answers, chain, f"{b} cannot be {a}'s {wanted}. {counter_example}")


def _holds(term: str, relations: set[Kin]) -> bool:
    return any(term == spell(kin) or term == spell(kin._replace(gender=None)) for kin in relations)


def _chain_suffices(
    chain: tuple[Fact, ...], query: tuple[str, str], term: str, genders: Mapping[str, Gender], budget: WorkBudget
) -> bool:
    """Whether the chain alone proves the term. Another fact may name the one other person a step could reach."""
    a, b = query
    with suppress(OutOfWorkError):
        fitting = families(_as_links(chain), genders, budget)
        return all(_holds(term, family.relations(people[a], people[b])) for family, people in fitting)
    return False


def _describe(family: Family, people: dict[str, int], query: tuple[str, str], terms: list[str]) -> str:
    a, b = query
    steps = [f"{spell(kin)} is {name or 'unnamed'}" for kin, name in family.route(people[a], people[b])]
    outcome = f"no kin term says what {b} is to {a}" if terms == [NO_TERM] else f"{b} is {a}'s {' and '.join(terms)}"
    return f"In one family that fits the facts, {a}'s {', whose '.join(steps)}: {outcome}."


def _contradiction(
    links: list[KinFact], genders: Mapping[str, Gender], chain: tuple[Fact, ...], budget: WorkBudget
) -> SolverResult:
    """The verdict on facts that clash. It names as few as still do, as far as the budget allows."""
    with suppress(OutOfWorkError):
        for index in reversed(range(len(links))):
            fewer = links[:index] + links[index + 1 :]
            if not any(families(fewer, genders, budget)):
                links = fewer
    names = dict.fromkeys(name for a, _, b in links for name in (a, b))
    given = ", ".join(f"{name} is {genders[name]}" for name in names if name in genders)
    stated = _sentences(_as_facts(links))
    if given:
        stated += f" ({given})"
    proof = f"No family fits these facts: {stated}."
    return SolverResult("contradictory", (), chain, proof)


def _as_links(facts: Iterable[Fact]) -> list[KinFact]:
    return [(a, kin, b) for a, term, b in facts if (kin := meaning(term))]


def _as_facts(links: Iterable[KinFact]) -> list[Fact]:
    return [(a, spell(kin), b) for a, kin, b in links]


def _sentences(facts: Iterable[Fact]) -> str:
    return "; ".join(f"{b} is {a}'s {term}" for a, term, b in facts)


def _groups(links: list[KinFact]) -> list[list[KinFact]]:
    neighbours = neighbours_of((a, b) for a, _, b in links)
    founder: dict[str, str] = {}
    groups: dict[str, list[KinFact]] = {}
    for link in links:
        if link[0] not in founder:
            founder.update(dict.fromkeys(reach(neighbours, link[0]), link[0]))
        groups.setdefault(founder[link[0]], []).append(link)
    return list(groups.values())
