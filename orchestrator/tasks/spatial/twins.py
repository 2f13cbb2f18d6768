"""What twins need to know about stories of places."""

from dataclasses import replace

from orchestrator.model.sample import Dataset, Sample, given_pair
from orchestrator.model.twins import UNKNOWN
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.generating.words import words
from orchestrator.tasks.graphs import shortest_chain
from orchestrator.tasks.spatial.maps import OPPOSITE, STEPS, ask, moved, points_from, proof_of, route_along
from orchestrator.tasks.spatial.walks import place_names
from orchestrator.tasks.twinning.stories import Sentence, Story, sentences_of
from orchestrator.tasks.twinning.twins import TwinMaker, other_names


def _story(sample: Sample, draws: Draws) -> Story:
    assert sample.query
    forms = words()["spatial_sentence"]
    sentences = sentences_of(sample.story, sample.facts, forms)
    return Story(sentences or tuple(Sentence(fact, draws.pick(forms), {}) for fact in sample.facts), sample.query, {})


def _solved(story: Story, like: Sample, dataset: Dataset) -> Sample | None:
    start, end = story.query
    facts = story.facts
    points = points_from(start, facts)
    if len(set(points.values())) < len(points):
        return None  # two places would be on one spot
    chain = shortest_chain(facts, story.query)
    route, proof = UNKNOWN, f"No chain of facts links the {start} to the {end}. So the answer is {UNKNOWN}."
    if chain:
        route = route_along(chain, start)
        proof = proof_of(chain, route)
    return replace(
        like,
        story=story.text(),
        question=ask(story.query),
        expected=route,
        truth=route,
        query=story.query,
        facts=facts,
        possible=(route,) if chain else (),
        chain=chain,
        proof=proof,
        given=given_pair(story.query),
    )


def _with_newcomers(story: Story, like: Sample, count: int, draws: Draws) -> Story:
    """The story with more places, each on a free spot beside one of its own."""
    points = points_from(story.query[0], story.facts)
    used = set(points.values())
    unused = draws.dealt([name for name in place_names(len(story.sentences)) if name not in points])
    sentences = list(story.sentences)
    for place, move in draws.dealt([(place, move) for place in points for move in STEPS]):
        spot = moved(points[place], move)
        if spot in used:
            continue
        newcomer = next(unused, None)
        if newcomer is None or len(sentences) == len(story.sentences) + count:
            break
        used.add(spot)
        fact = (place, move, newcomer) if draws.below(2) else (newcomer, OPPOSITE[move], place)
        sentences.append(Sentence(fact, draws.pick(words()["spatial_sentence"]), {}))
    return replace(story, sentences=tuple(sentences))


MAPS = TwinMaker(
    story=_story,
    solved=_solved,
    other_relations=lambda story, sentence: [move for move in STEPS if move != sentence.fact[1]],
    other_names=lambda story, like, draws: other_names(story.names, place_names(len(story.sentences)), draws),
    with_newcomers=_with_newcomers,
)
