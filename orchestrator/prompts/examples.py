"""The worked example of each kind of answer. Its names are in no built-in data set, so an echo can be told apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from orchestrator.datasets.sample import AnswerKind

Style = Literal["direct", "cot", "pot"]


@dataclass(frozen=True, slots=True)
class WorkedExample:
    story: str
    question: str
    expected: str
    statement: str  # the answer in the reply format
    reasoning: str
    program: str
    query: tuple[str, str] | None = None

    def reply(self, style: Style) -> str:
        if style == "cot":
            return f"{self.reasoning}\nFinal answer: {self.statement}"
        return f"```python\n{self.program}\n```" if style == "pot" else self.statement


WORKED_EXAMPLES: Mapping[AnswerKind, WorkedExample] = {
    "kinship": WorkedExample(
        story="Corwen repaired a kite with his sister Maribeth. Maribeth later phoned her daughter Tilda.",
        question="How is Tilda related to Corwen?",
        query=("Corwen", "Tilda"),
        expected="niece",
        statement="Tilda is Corwen's niece",
        reasoning="Maribeth is Corwen's sister. Tilda is Maribeth's daughter. A sister's daughter is a niece.",
        program="""\
# From Corwen to Tilda: Maribeth is Corwen's sister, and Tilda is Maribeth's daughter.
steps = ["sister", "daughter"]
combine = {("sister", "daughter"): "niece"}
relation = steps[0]
for step in steps[1:]:
    relation = combine[(relation, step)]
answer = f"Tilda is Corwen's {relation}\"""",
    ),
    "number": WorkedExample(
        story="",
        question="Corwen packs 14 crates with 23 jars each, and 9 of the jars crack. How many whole jars are left?",
        expected="313",
        statement="313",
        reasoning="Corwen packs 14 * 23 = 322 jars. Without the cracked ones, 322 - 9 = 313 are left.",
        program="crates = 14\njars_per_crate = 23\ncracked_jars = 9\nanswer = crates * jars_per_crate - cracked_jars",
    ),
    "route": WorkedExample(
        story="The ropewalk is one step east of the oast house. The ropewalk is one step north of the dovecote.",
        question="How do you go from the oast house to the dovecote?",
        expected="east south",
        statement="east south",
        reasoning="From the oast house, go east to the ropewalk. The ropewalk is north of the dovecote, so go south.",
        program="""\
# (place, direction, other): the place is one step in that direction from the other.
facts = [("ropewalk", "east", "oast house"), ("ropewalk", "north", "dovecote")]
opposite = {"north": "south", "south": "north", "east": "west", "west": "east"}
routes = {"oast house": []}
for _ in facts:
    for place, direction, other in facts:
        if other in routes and place not in routes:
            routes[place] = routes[other] + [direction]
        if place in routes and other not in routes:
            routes[other] = routes[place] + [opposite[direction]]
answer = " ".join(routes["dovecote"])""",
    ),
    "text": WorkedExample(
        story="Maribeth reached the ferry after Corwen. Tilda reached it before Corwen.",
        question="Who reached the ferry last?",
        expected="Maribeth",
        statement="Maribeth",
        reasoning="Tilda came before Corwen, and Corwen came before Maribeth.",
        program="""\
arrival = {"Corwen": 0}
arrival["Maribeth"] = arrival["Corwen"] + 1
arrival["Tilda"] = arrival["Corwen"] - 1
answer = max(arrival, key=arrival.get)""",
    ),
}
