"""A strategy turns a sample into the messages that a model is sent."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from orchestrator.datasets.kinship.terms import ALLOWED
from orchestrator.datasets.sample import AnswerKind, Dataset, Sample
from orchestrator.errors import InputError, suggestion
from orchestrator.prompts import wording
from orchestrator.prompts.examples import WORKED_EXAMPLES, Style

if TYPE_CHECKING:
    from orchestrator.prompts.templates import PromptTemplate

BUILT_IN_STRATEGIES: tuple[Style, ...] = get_args(Style)
TEMPLATE_VARIABLES = ("story", "question", "person1", "person2", "kind", "relations", "instructions", "examples")
_KINDS: tuple[AnswerKind, ...] = get_args(AnswerKind)


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


Renderer = Callable[[Sample], list[Message]]


class Example(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    story: str = ""
    question: str = Field(min_length=1)
    answer: str = Field(min_length=1)  # the whole reply, as the model should write it
    person1: str | None = None
    person2: str | None = None


class StrategySpec(BaseModel):
    """One entry of a sweep's `strategies:`."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=100)
    like: Style | None = None
    template: str | None = Field(default=None, min_length=1)
    system: str | None = None
    examples: list[Example] | None = None  # None keeps the built-in worked example; [] is zero-shot
    params: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_name(self) -> Self:
        if self.name not in BUILT_IN_STRATEGIES and self.like is None and self.template is None:
            raise ValueError(
                f"'{self.name}' is not a built-in strategy.{suggestion(self.name.lower(), BUILT_IN_STRATEGIES)} "
                "Use direct, cot or pot, or give your own strategy a `like` or a `template`."
            )
        if self.name in BUILT_IN_STRATEGIES and (self.like not in (None, self.name) or self.template):
            raise ValueError(f"'{self.name}' is a built-in strategy. Give your own wording another name.")
        if "\0" in "".join(
            [self.name, self.system or "", *(e.story + e.question + e.answer for e in self.examples or ())]
        ):
            raise ValueError("The strategy holds a NUL character, which cannot be stored. Remove it.")
        return self

    @property
    def style(self) -> Style:
        return self.like or next((style for style in BUILT_IN_STRATEGIES if style == self.name), "direct")


@dataclass(frozen=True, slots=True)
class Strategy:
    name: str
    style: Style
    fingerprint: str
    _spec: StrategySpec
    _template: "PromptTemplate | None"

    def renderer(self, dataset: Dataset) -> Renderer:
        relations = wording.allowed_relations(dataset)
        turns = self._from_template(self._template, relations) if self._template else self._built_in(relations)
        system = self._spec.system
        shown = {(example.story, example.question) for kind in _KINDS for example in _examples(self._spec, kind)}

        def render(sample: Sample) -> list[Message]:
            if (sample.story.strip(), sample.question.strip()) in shown:
                raise InputError(
                    f"Sample '{sample.sample_id}' of '{dataset.name}' is also an example in strategy '{self.name}', "
                    "so the prompt would give its answer away. Give the strategy other `examples`."
                )
            return [{"role": "system", "content": system}, *turns(sample)] if system else turns(sample)

        return render

    def _built_in(self, relations: Sequence[str]) -> Renderer:
        preambles = {kind: _preamble(self._spec, kind, relations) for kind in _KINDS}
        return lambda sample: [
            {"role": "user", "content": preambles[sample.kind] + wording.problem(sample.story, sample.question)}
        ]

    def _from_template(self, template: "PromptTemplate", relations: Sequence[str]) -> Renderer:
        fixed = {
            kind: {
                "kind": kind,
                "relations": relations if kind == "kinship" else (),
                "instructions": wording.instructions(self.style, kind, relations),
                "examples": [example.model_dump(exclude_none=True) for example in _examples(self._spec, kind)],
            }
            for kind in _KINDS
        }
        # A template that does not place the user's examples itself gets them as earlier turns of the chat.
        as_turns = () if "examples" in template.used else self._spec.examples or ()

        def ask(kind: AnswerKind, problem: dict[str, Any]) -> Message:
            return {"role": "user", "content": template.render(fixed[kind] | problem)}

        @cache
        def earlier_turns(kind: AnswerKind) -> list[Message]:
            turns: list[Message] = []
            for example in as_turns:
                turns.append(ask(kind, example.model_dump(exclude={"answer"}, exclude_none=True)))
                turns.append({"role": "assistant", "content": example.answer})
            return turns

        def render(sample: Sample) -> list[Message]:
            problem = {"story": sample.story, "question": sample.question}
            if sample.query:
                problem["person2"], problem["person1"] = sample.query
            return [*(turn.copy() for turn in earlier_turns(sample.kind)), ask(sample.kind, problem)]

        return render


def load_strategy(spec: StrategySpec | str, base_dir: Path) -> Strategy:
    if isinstance(spec, str):
        spec = StrategySpec(name=spec)
    source, template = _read_template(base_dir / Path(spec.template).expanduser()) if spec.template else (None, None)
    every_wording = [
        [spec.style, source, spec.system, wording.problem("story", "question")],
        [example.model_dump() for example in spec.examples or ()],
        [_preamble(spec, kind, relations) for kind in _KINDS for relations in (ALLOWED, ())],
    ]
    fingerprint = hashlib.sha256(json.dumps(every_wording).encode()).hexdigest()
    return Strategy(spec.name, spec.style, fingerprint, spec, template)


def as_text(messages: Sequence[Message]) -> str:
    """A prompt as one string: a lone user message as it is, and a chat with the role before each turn."""
    if len(messages) == 1 and messages[0]["role"] == "user":
        return messages[0]["content"]
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)


def _read_template(path: Path) -> tuple[str, "PromptTemplate"]:
    from orchestrator.files.text import read_text
    from orchestrator.prompts.templates import MAX_TEMPLATE_CHARS, PromptTemplate

    source = read_text(path, max_bytes=4 * MAX_TEMPLATE_CHARS)
    template = PromptTemplate(source, str(path), TEMPLATE_VARIABLES)
    if template.used.isdisjoint({"story", "question", "person1", "person2"}):
        raise InputError(
            "The template would make the same prompt for every sample. Add {{ story }} and {{ question }}.", str(path)
        )
    return source, template


def _examples(spec: StrategySpec, kind: AnswerKind) -> Sequence[Example]:
    if spec.examples is not None:
        return spec.examples
    worked = WORKED_EXAMPLES[kind]
    person2, person1 = worked.query or (None, None)
    reply = worked.reply(spec.style)
    return [Example(story=worked.story, question=worked.question, answer=reply, person1=person1, person2=person2)]


def _preamble(spec: StrategySpec, kind: AnswerKind, relations: Sequence[str]) -> str:
    examples = [(example.story, example.question, example.answer) for example in _examples(spec, kind)]
    return wording.preamble(spec.style, kind, relations, examples)
