"""A story as one sentence for each fact, so that a twin can differ in one sentence and keep the rest word for word."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from string import Formatter
from typing import NamedTuple, Self

from orchestrator.model.sample import Fact, Gender, Query
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.generating.words import words

_RELATION_BLANKS = ("term", "direction")
_NAME = r"[^.]+?"


class Sentence(NamedTuple):
    fact: Fact
    form: str  # a sentence of words.yaml
    fillers: Mapping[str, str]  # its blanks, other than the fact's

    @classmethod
    def drawn(cls, fact: Fact, form: str, draws: Draws, **fillers: str) -> Self:
        for _, blank, _, _ in Formatter().parse(form):
            if blank and blank in words():
                fillers[blank] = draws.pick(words()[blank])
        return cls(fact, form, fillers)

    def text(self) -> str:
        a, relation, b = self.fact
        return self.form.format_map({**self.fillers, "a": a, "b": b, **dict.fromkeys(_RELATION_BLANKS, relation)})


@dataclass(frozen=True)
class Story:
    sentences: tuple[Sentence, ...]
    query: Query
    genders: Mapping[str, Gender]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(sentence.fact for sentence in self.sentences)

    @property
    def names(self) -> list[str]:
        """In the order in which they appear."""
        return list(dict.fromkeys([*(name for a, _, b in self.facts for name in (a, b)), *self.query]))

    def text(self) -> str:
        return " ".join(sentence.text() for sentence in self.sentences)

    def with_relation(self, place: int, relation: str) -> Self:
        sentence = self.sentences[place]
        altered = sentence._replace(fact=(sentence.fact[0], relation, sentence.fact[2]))
        return replace(self, sentences=(*self.sentences[:place], altered, *self.sentences[place + 1 :]))

    def without(self, place: int) -> Self:
        return replace(self, sentences=self.sentences[:place] + self.sentences[place + 1 :])

    def renamed(self, names: Mapping[str, str]) -> Self:
        sentences = []
        for sentence in self.sentences:
            a, relation, b = sentence.fact
            sentences.append(sentence._replace(fact=(names[a], relation, names[b])))
        return replace(
            self,
            sentences=tuple(sentences),
            query=(names[self.query[0]], names[self.query[1]]),
            genders={names[name]: gender for name, gender in self.genders.items()},
        )


def sentences_of(text: str, facts: Sequence[Fact], forms: Sequence[str]) -> tuple[Sentence, ...] | None:
    """The text as one sentence for each fact. None unless it is just these, in order and in one of the forms."""
    sentences = []
    position = 0
    for fact in facts:
        for form in forms:
            match = _pattern(form).match(text, position)
            if match and text.startswith(Sentence(fact, form, match.groupdict()).text(), position):
                sentences.append(Sentence(fact, form, match.groupdict()))
                position = match.end()
                break
        else:
            return None
    return tuple(sentences) if position == len(text) else None


@cache
def _pattern(form: str) -> re.Pattern[str]:
    blanks = {"a": _NAME, "b": _NAME, "their": "his|her", **dict.fromkeys(_RELATION_BLANKS, r"[\w-]+")}
    pattern = ""
    for literal, blank, _, _ in Formatter().parse(form):
        pattern += re.escape(literal)
        if blank:
            values = blanks.get(blank) or "|".join(map(re.escape, words()[blank]))
            pattern += f"(?P<{blank}>{values})"
    return re.compile(pattern + " ?")
