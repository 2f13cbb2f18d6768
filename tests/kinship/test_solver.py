import ast
import csv
import random
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.tasks.kinship.family import WorkBudget
from orchestrator.tasks.kinship.family_search import families
from orchestrator.tasks.kinship.solver import MAX_FACTS, check
from orchestrator.tasks.kinship.terms import meaning, spell
from tests.kinship.real_families import BY_BLOOD, TERMS, from_solver, random_facts, random_family
from tests.support import shared_file


def facts_of(text):
    """Here `A wife B; B father H` says that B is A's wife and H is B's father."""
    return [tuple(fact.split()) for fact in text.split(";")]


@pytest.mark.parametrize(
    ("facts", "query", "label", "verdict", "possible"),
    [
        ("A wife B; B father H", "AH", "father", "wrong", ("father-in-law",)),
        ("E daughter M; M uncle W", "EW", "brother", "ambiguous", ("brother", "brother-in-law")),
        ("T grandmother G; T brother U; U son V", "VG", "mother", "wrong", ("great-grandmother",)),
        ("A wife B; B father H", "AH", "Father in law", "proved", ("father-in-law",)),
        ("A uncle U; U wife W", "AW", "aunt", "proved", ("aunt",)),
        ("A uncle U; U father G", "AG", "grandfather", "proved", ("grandfather",)),
        ("A uncle U; U brother B", "AB", "uncle", "ambiguous", ("father", "uncle")),
        ("A son S; A grandson G", "SG", "nephew", "ambiguous", ("nephew", "son")),
        ("A son S; S wife W; W father F", "AF", "brother", "wrong", ("no-term",)),
        ("A son S; B son T", "AT", "son", "wrong", ("unrelated",)),
        ("A son S; S daughter D", "AD", "grandchild", "proved", ("granddaughter",)),
        ("A father B", "BA", "son", "ambiguous", ("daughter", "son")),
        ("A wife B", "BA", "husband", "proved", ("husband",)),
        ("A father F; F cousin C; C son S", "AS", "2nd cousin", "proved", ("second-cousin",)),
        ("A father F; F sister S; A uncle U; U sister S; U brother B", "AB", "uncle", "proved", ("uncle",)),
    ],
)
def test_the_verdict_says_whether_the_label_follows(facts, query, label, verdict, possible):
    result = check(facts_of(facts), tuple(query), label, {})
    assert (result.verdict, result.possible) == (verdict, possible)


@pytest.mark.parametrize(
    "facts",
    [
        "A father B; A father C",
        "A wife B; A wife C",
        "A sister B; A wife B",
        "A father B; B father A",
        "A grandson B; B son A",
        "A daughter B; A wife B",
        "A brother B; C sister B",
        "A wife B; B wife C",
        "A son B; B brother B",
        "A grandfather B; A grandfather C; A grandfather D",
        "A son B; X father Y; Y father X",
    ],
)
def test_facts_that_break_the_world_are_contradictory(facts):
    result = check(facts_of(facts), ("A", "B"), "son", {})
    assert (result.verdict, result.possible) == ("contradictory", ())


def test_a_given_gender_settles_or_contradicts():
    assert check(facts_of("A father B"), ("B", "A"), "son", {"A": "male"}).verdict == "proved"
    assert check(facts_of("A father B"), ("B", "A"), "son", {"B": "female"}).verdict == "contradictory"


def test_a_proof_is_the_shortest_chain():
    result = check(facts_of("B sister C; A son B; C son D; A daughter C"), ("A", "D"), "grandson", {})
    assert result.chain == (("A", "daughter", "C"), ("C", "son", "D"))
    assert result.proof == "C is A's daughter; D is C's son. So D is A's grandson."


def test_a_proof_includes_facts_off_the_chain_where_it_rests_on_them():
    result = check(facts_of("A uncle U; U brother B; A father F"), ("A", "B"), "uncle", {})
    assert (result.verdict, len(result.chain)) == ("proved", 2)
    assert "F is A's father" in result.proof


def test_an_ambiguous_label_gets_a_counter_example():
    proof = check(facts_of("E daughter M; M uncle W"), ("E", "W"), "brother", {"E": "female"}).proof
    assert proof.endswith("E's husband is unnamed, whose brother is W: W is E's brother-in-law.")


def test_a_contradiction_names_only_the_facts_that_clash():
    proof = check(facts_of("A sister B; A father C; B son E; B father D"), ("A", "E"), "nephew", {}).proof
    assert proof == "No family fits these facts: B is A's sister; C is A's father; D is B's father."


def line_of(term, count):
    return [(f"P{number}", term, f"P{number + 1}") for number in range(count)]


@pytest.mark.parametrize(
    ("facts", "label", "reason"),
    [
        ([], "son", "no facts"),
        (line_of("stepson", 1), "son", "'stepson' is not a kin term"),
        (line_of("son", 1), "42", "'42' is not a kin term"),
        (line_of("999999x-great-grandson", 1), "son", "generations"),
        (line_of("son", MAX_FACTS + 1), "son", "at most"),
        (line_of("400x-great-grandson", 1), "son", "too many families"),
        (line_of("grandfather", MAX_FACTS), "son", "too many families"),
        (line_of("sibling", 60), "son", "too many families"),
        ([("P0", "grandson", f"P{number}") for number in range(1, 40)], "son", "too many families"),
    ],
)
def test_what_is_past_the_solver_is_unchecked_with_the_reason(facts, label, reason):
    result = check(facts, ("P0", "P1"), label, {})
    assert result.verdict == "unchecked"
    assert reason in result.proof


def true_story(seed):
    rng = random.Random(seed)
    family = random_family(rng, couples=rng.randint(2, 14))
    facts, query = random_facts(rng, family, rng.randint(1, 4))
    return family, facts, query, family.genders if rng.random() < 0.7 else {}


def test_the_relation_in_a_real_family_is_always_among_the_possible():
    verdicts = Counter()
    for seed in range(500):
        family, facts, query, genders = true_story(seed)
        true_terms = family.answers(*query)
        result = check(facts, query, min(true_terms, default="son"), genders)
        verdicts[result.verdict] += 1
        if result.verdict == "unchecked":
            continue
        if true_terms:
            assert result.verdict in ("proved", "ambiguous"), (facts, query)
            assert true_terms <= set(result.possible), (facts, query)
        else:
            assert result.verdict in ("wrong", "ambiguous"), (facts, query)
            assert set(result.possible) - TERMS, (facts, query)
    assert verdicts["proved"] > 100
    assert verdicts["ambiguous"] > 100
    assert verdicts["unchecked"] < 10


def test_every_family_that_the_solver_finds_fits_the_facts_and_is_read_rightly():
    for seed in range(150):
        _, facts, (a, b), genders = true_story(seed)
        links = [(first, meaning(term), second) for first, term, second in facts]
        for found, people in islice(families(links, genders, WorkBudget(10**9)), 0, 60, 7):
            family = from_solver(found)
            assert all((term, second) in family.relatives(first, BY_BLOOD) for first, term, second in facts)
            assert {spell(kin) for kin in found.relations(people[a], people[b])} & TERMS == family.answers(a, b)


PEOPLE = st.sampled_from("ABCDE")
NEAR_TERMS = sorted(term for term in TERMS if "great" not in term and "-cousin" not in term)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.tuples(PEOPLE, st.sampled_from(NEAR_TERMS), PEOPLE), min_size=1, max_size=4), st.randoms())
def test_the_order_of_any_facts_makes_no_difference(facts, rng):
    first, second = (check(order, ("A", "B"), "uncle", {}) for order in (facts, rng.sample(facts, len(facts))))
    assert (first.verdict, first.possible) == (second.verdict, second.possible)


def test_under_two_thirds_of_clutrr_follows_from_its_own_facts():
    verdicts = Counter()
    for path in shared_file("data/clutrr/data_089907f8").glob("*.csv"):
        for row in csv.DictReader(path.read_text().splitlines(keepends=True)):
            genders = dict(person.split(":") for person in row["genders"].split(","))
            names = list(genders)
            edges, terms, query = (ast.literal_eval(row[column]) for column in ("story_edges", "edge_types", "query"))
            facts = [(names[a], term, names[b]) for (a, b), term in zip(edges, terms, strict=True)]
            verdicts[check(facts, query, row["target"], genders).verdict] += 1
    assert verdicts == {"proved": 722, "ambiguous": 277, "wrong": 131, "contradictory": 16}
