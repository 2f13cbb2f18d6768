"""A strategy turns a sample into the messages that a model is sent."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from orchestrator.errors import InputError, suggestion
from orchestrator.model.kind import KINDS, Kind, Style, wording_of
from orchestrator.model.options import Count
from orchestrator.model.sample import Dataset, Sample
from orchestrator.model.twins import OFFERS_UNKNOWN, UNKNOWN
from orchestrator.prompts.instructions import instructions, preamble, problem
from orchestrator.prompts.leaks import ShownExamples

if TYPE_CHECKING:
    from orchestrator.prompts.templates import PromptTemplate

# Stewart's (2025) prompt, rebuilt from its outline: `direct`, with the usual relations whatever the data set's labels.
DISSERTATION = "dissertation"
BUILT_IN_STRATEGIES: Mapping[str, Style] = {style: style for style in get_args(Style)} | {DISSERTATION: "direct"}
# Any other built-in name gives way to a user's strategy that has it.
_RESERVED_NAMES = ("direct", "cot", "pot")
TEMPLATE_VARIABLES = ("story", "question", "person1", "person2", "kind", "relations", "instructions", "examples")


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


Renderer = Callable[[Sample], list[Message]]
_Turns = Callable[[Sample, str], list[Message]]  # from a sample, and its question as its kind shows it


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
    prompt: str | None = Field(default=None, min_length=1)  # a template's text, in place of its file
    system: str | None = None
    examples: list[Example] | None = None  # None keeps the built-in worked example; [] is zero-shot
    params: dict[str, Any] = Field(default_factory=dict)
    repeats: Count | None = None  # in place of the sweep's
    constrain: bool = False  # the reply can be nothing but one of the data set's labels

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_name(self) -> Self:
        if self.is_built_in and self.name not in BUILT_IN_STRATEGIES:
            raise ValueError(
                f"'{self.name}' is not a built-in strategy.{suggestion(self.name.lower(), BUILT_IN_STRATEGIES)} "
                f"Use one of {', '.join(BUILT_IN_STRATEGIES)}, or give your own strategy a `like` or a `template`."
            )
        if self.name in _RESERVED_NAMES and (self.like not in (None, self.name) or self.has_template):
            raise ValueError(f"'{self.name}' is a built-in strategy. Give your own wording another name.")
        if self.template and self.prompt:
            raise ValueError("`prompt` is a template's text, and `template` its file. Give one of them.")
        if self.constrain and self.style != "direct":
            raise ValueError("`constrain` leaves no room for reasoning or a program, so it goes with `like: direct`.")
        texts = [self.name, self.prompt or "", self.system or ""]
        for example in self.examples or ():
            texts += [example.story, example.question, example.answer]
        if any("\0" in text for text in texts):
            raise ValueError("The strategy holds a NUL character, which cannot be stored. Remove it.")
        return self

    @property
    def has_template(self) -> bool:
        return bool(self.template or self.prompt)

    @property
    def is_built_in(self) -> bool:
        return self.like is None and not self.has_template

    @property
    def keeps_to_usual_labels(self) -> bool:
        return self.is_built_in and self.name == DISSERTATION

    @property
    def style(self) -> Style:
        if self.is_built_in:
            return BUILT_IN_STRATEGIES[self.name]
        return self.like or "direct"


@dataclass(frozen=True, slots=True)
class Strategy:
    name: str
    style: Style
    fingerprint: str
    _spec: StrategySpec
    _template: "PromptTemplate | None"
    # By data set: the prompt that a stored sweep has for a sample, which wins over today's.
    kept: Mapping[str, Callable[[Sample], list[Message] | None]] = field(default_factory=dict)

    @property
    def shows_the_story(self) -> bool:
        return self._template is None or "story" in self._template.used

    @property
    def template_text(self) -> str | None:
        return self._template.source if self._template else None

    def renderer(self, dataset: Dataset) -> Renderer:
        @cache
        def renderer_for(kind: str, wording: str) -> Renderer:
            return self._renderer_for(KINDS[wording], KINDS[kind].show, dataset)

        def render(sample: Sample) -> list[Message]:
            return renderer_for(sample.kind, wording_of(sample.kind, sample.given).name)(sample)

        kept = self.kept.get(dataset.name)
        if kept is None:
            return render
        return lambda sample: kept(sample) or render(sample)

    def _renderer_for(self, kind: Kind, show: Callable[[Sample], str], dataset: Dataset) -> Renderer:
        offered = kind.offered_labels(dataset)
        if self._spec.keeps_to_usual_labels:
            offered = kind.offered_labels(replace(dataset, labels=()))
        if self._spec.constrain:
            kind = _asking_for_the_label(kind)
        if self._template:
            turns = _from_template(self._spec, self._template, kind, offered)
        else:
            turns = _built_in(self._spec, kind, offered)
        examples = ShownExamples((example.story, example.question) for example in _examples(self._spec, kind))

        def render(sample: Sample) -> list[Message]:
            question = show(sample)
            if self._spec.constrain and sample.expected not in allowed_answers(dataset):
                raise InputError(
                    f"`constrain` would forbid the right answer to sample '{sample.sample_id}' of '{dataset.name}', "
                    "which is not one of a fixed set. Remove `constrain` from the strategy."
                )
            if any(examples.hold(sample.story, asked) for asked in {sample.question, question}):
                raise InputError(
                    f"Sample '{sample.sample_id}' of '{dataset.name}' is also an example in strategy '{self.name}', "
                    "so the prompt would give its answer away. Give the strategy other `examples`."
                )
            if self._spec.system:
                return [{"role": "system", "content": self._spec.system}, *turns(sample, question)]
            return turns(sample, question)

        return render


def allowed_answers(dataset: Dataset) -> tuple[str, ...]:
    """The replies that `constrain` allows. There are none where the labels are no fixed set."""
    return () if dataset.open_labels else dataset.labels


def _asking_for_the_label(kind: Kind) -> Kind:
    example = kind.example and replace(kind.example, statement=kind.example.expected)
    return replace(kind, reply_format="the answer itself, with no sentence around it", example=example)


def _built_in(spec: StrategySpec, kind: Kind, offered: Sequence[str]) -> _Turns:
    opening = _preamble(spec, kind, offered)
    return lambda sample, question: [{"role": "user", "content": opening + problem(sample.story, question)}]


def _from_template(spec: StrategySpec, template: "PromptTemplate", kind: Kind, offered: Sequence[str]) -> _Turns:
    fixed = {
        "kind": kind.name,
        "relations": offered,
        "instructions": instructions(spec.style, kind, offered),
        "examples": [example.model_dump(exclude_none=True) for example in _examples(spec, kind)],
    }

    def ask(values: dict[str, Any]) -> Message:
        return {"role": "user", "content": template.render(fixed | values)}

    # A template that does not place the user's examples itself gets them as earlier turns of the chat.
    earlier_turns: list[Message] = []
    if "examples" not in template.used:
        for example in spec.examples or ():
            earlier_turns.append(ask(example.model_dump(exclude={"answer"}, exclude_none=True)))
            earlier_turns.append({"role": "assistant", "content": example.answer})

    shows_the_question = False

    def require_the_question(values: dict[str, Any], asked: Message) -> None:
        """Try other values on the first sample, since a variable can be named and yet never printed."""
        nonlocal shows_the_question
        others = {name: f"Another {value[::-1]}" for name, value in values.items() if name != "story"}
        shows_the_question = ask(values | others) != asked
        if not shows_the_question:
            raise InputError("The template never shows the question. Add {{ question }}.", template.name)

    def render(sample: Sample, question: str) -> list[Message]:
        values = {"story": sample.story, "question": question}
        if sample.query:
            values["person2"], values["person1"] = sample.query
        asked = ask(values)
        if not shows_the_question:
            require_the_question(values, asked)
        if sample.given.get(OFFERS_UNKNOWN) and UNKNOWN not in f"{spec.system} {asked['content']}".lower():
            message = f'With unanswerable twins, the prompt must offer "{UNKNOWN}". Add {{{{ question }}}}, which does.'
            raise InputError(message, template.name)
        return [*(turn.copy() for turn in earlier_turns), asked]

    return render


def load_strategy(spec: StrategySpec | str, base_dir: Path, source: str | None = None) -> Strategy:
    """Make a strategy ready to render. `source` is the text of its template, if that was read before."""
    if isinstance(spec, str):
        spec = StrategySpec(name=spec)
    template = None
    if spec.template:
        source, template = _read_template(base_dir / Path(spec.template).expanduser(), source)
    elif spec.prompt:
        source, template = _read_template(Path("prompt"), spec.prompt)
    every_wording = [
        [spec.style, spec.keeps_to_usual_labels, source, spec.system, problem("story", "question")],
        [example.model_dump() for example in spec.examples or ()],
        [[kind.task, kind.reply_format, repr(kind.example)] for kind in KINDS.values()],
        [_preamble(spec, kind, offered) for kind in KINDS.built_in.values() for offered in (["label"], [])],
    ]
    fingerprint = hashlib.sha256(json.dumps(every_wording).encode()).hexdigest()
    return Strategy(spec.name, spec.style, fingerprint, spec, template)


def load_without_sandbox(name: str) -> Strategy:
    """A built-in strategy whose replies can be scored as they stand."""
    offered = [each for each, style in BUILT_IN_STRATEGIES.items() if style != "pot"]
    if name not in offered:
        raise InputError(f"`strategy` must be one of {', '.join(offered)}. A program would need the sandbox.")
    return load_strategy(name, Path())


def as_text(messages: Sequence[Message]) -> str:
    """A prompt as one string: a lone user message as it is, and a chat with the role before each turn."""
    if len(messages) == 1 and messages[0]["role"] == "user":
        return messages[0]["content"]
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)


def _read_template(path: Path, source: str | None) -> tuple[str, "PromptTemplate"]:
    from orchestrator.files.text import read_text
    from orchestrator.prompts.templates import MAX_TEMPLATE_CHARS, PromptTemplate

    if source is None:
        source = read_text(path, max_bytes=4 * MAX_TEMPLATE_CHARS)
    template = PromptTemplate(source, str(path), TEMPLATE_VARIABLES)
    if template.used.isdisjoint({"story", "question", "person1", "person2"}):
        raise InputError(
            "The template would make the same prompt for every sample. Add {{ story }} and {{ question }}.", str(path)
        )
    return source, template


def _examples(spec: StrategySpec, kind: Kind) -> Sequence[Example]:
    if spec.examples is not None:
        return spec.examples
    worked = kind.example
    # An example with reasoning would demand it, and one without would discourage it.
    if worked is None or spec.style == "free":
        return []
    person2, person1 = worked.query or (None, None)
    reply = worked.reply(spec.style)
    return [Example(story=worked.story, question=worked.question, answer=reply, person1=person1, person2=person2)]


def _preamble(spec: StrategySpec, kind: Kind, offered: Sequence[str]) -> str:
    examples = [(example.story, example.question, example.answer) for example in _examples(spec, kind)]
    return preamble(spec.style, kind, offered, examples)
