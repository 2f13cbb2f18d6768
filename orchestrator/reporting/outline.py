"""Which sections a front shows, in what order, and where each caution stands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_lowercase
from typing import get_args

from orchestrator.errors import NotFoundError, suggestion
from orchestrator.reporting.blocks import Block, Caution, Chart, Link, Table
from orchestrator.reporting.cautions import cautions_of
from orchestrator.reporting.section import SECTIONS, TOPICS, Level, Section, Subject
from orchestrator.units import grouped

TableOrChart = Table | Chart


@dataclass(frozen=True)
class Entry:
    """A section, with the sweeps that it is to be given."""

    section: Section
    subject: Subject
    level: Level
    sweep: str | None = None  # which of several

    def read(self) -> "Part":
        blocks = list(self.section.blocks(self.subject))
        if self.sweep:
            blocks = [self._named(block) for block in blocks]
        return Part(self, blocks)

    def _named(self, block: Block) -> Block:
        if isinstance(block, Table | Chart):
            return replace(block, title=f"{block.title} ({self.sweep})")
        if isinstance(block, Caution):
            return replace(block, text=f"{self.sweep}: {block.text}")
        return block


@dataclass(frozen=True)
class Part:
    entry: Entry
    blocks: list[Block]

    def where(self, is_kept: Callable[[Block], bool]) -> "Part":
        return Part(self.entry, list(filter(is_kept, self.blocks)))

    def has(self, kind: type) -> bool:
        return any(isinstance(block, kind) for block in self.blocks)


def section_named(name: str) -> Section:
    known = SECTIONS.built_in
    if name not in known:
        advice = suggestion(name, known) or f" The sections are {', '.join(sorted(known))}."
        raise NotFoundError(f"There is no section named '{name}'.{advice}")
    return known[name]


def sections_on(topic: str | None = None) -> list[str]:
    """The names of the sections on a topic, or of all, in order."""
    sections = [section for section in SECTIONS.built_in.values() if topic in (None, section.topic)]
    sections.sort(key=lambda section: (list(TOPICS).index(section.topic), section.place, section.name))
    return [section.name for section in sections]


def outline(subject: Subject, without: Sequence[str] = (), *, topic: str | None = None) -> list[Entry]:
    """The sections that apply: the lead, then the main ones, then the detail, each by topic."""
    left_out = [section_named(name).name for name in without]
    entries = asked_for(subject, *(name for name in sections_on(topic) if name not in left_out))
    applying = [entry for entry in entries if entry.section.applies(entry.subject)]
    return sorted(applying, key=lambda entry: get_args(Level).index(entry.level))


def asked_for(subject: Subject, *names: str) -> list[Entry]:
    return [entry for name in dict.fromkeys(names) for entry in _entries(section_named(name), subject)]


def _entries(section: Section, subject: Subject) -> Iterator[Entry]:
    if section.pools_sweeps or len(subject.sweeps) == 1:
        yield Entry(section, subject, section.level(subject))
        return
    for results in subject.sweeps:
        alone = replace(subject, sweeps=[results])
        yield Entry(section, alone, section.level(alone), results.sweep.name)


def with_cautions(subject: Subject, parts: Iterable[Part]) -> Iterator[Part]:
    """Each caution once: under the first table or chart with a row that it concerns, or under the verdict.

    One about rows that are never shown comes last, unless no part shows scores.
    """
    page = _CautionPlacer(subject)
    last = None
    for part in parts:
        if not part.blocks:
            continue
        if part.entry.section.shows_scores:
            last = part
            part = Part(part.entry, list(page.annotated(part)))
        yield part
    if last and page.pending:
        yield Part(last.entry, list(page.pending))


def own_cautions(part: Part, block: TableOrChart) -> list[Caution]:
    """The cautions of a table or chart that is shown alone. `part` must not have been through `with_cautions`."""
    found = [block for block in part.blocks if isinstance(block, Caution)]
    if part.entry.section.shows_scores:
        found = cautions_of(part.entry.subject.sweeps) + found
    return [caution for caution in found if not caution.rows or any(map(caution.concerns, block.links))]


class _CautionPlacer:
    def __init__(self, subject: Subject) -> None:
        self._sweeps = [*subject.sweeps, *filter(None, [subject.earlier])]
        self._placed: list[Caution] = []
        self._letters = iter(ascii_lowercase)

    @cached_property
    def pending(self) -> list[Caution]:
        """The cautions that have no place yet. They are read only for a page that shows scores."""
        return cautions_of(self._sweeps)

    def annotated(self, part: Part) -> Iterator[Block]:
        for block in part.blocks:
            if not isinstance(block, Table | Chart):
                yield block
                continue
            links = [_in_sweep(link, part.entry) for link in block.links if "model" in link]
            due = [caution for caution in self.pending if not caution.rows or any(map(caution.concerns, links))]
            lettered = [self._lettered(caution, links) for caution in due]
            self._placed += [new for new, old in zip(lettered, due, strict=True) if new != old]
            self.pending = [caution for caution in self.pending if caution not in due]
            yield self._marked(block, part.entry)
            yield from lettered
        yield from (caution for caution in self.pending if not caution.rows)
        self.pending = [caution for caution in self.pending if caution.rows]

    def _lettered(self, caution: Caution, links: list[Link]) -> Caution:
        if caution.mark or all(map(caution.concerns, links)):
            return caution
        letter = next(self._letters, None)
        return replace(caution, mark=f"[{letter}]") if letter else caution

    def _marks(self, links: Iterable[Link | None], entry: Entry) -> str:
        """The marks of the cautions that concern every one of these figures."""
        named = [_in_sweep(link, entry) for link in links if link and "model" in link]
        marks = [caution.mark for caution in self._placed if named and all(map(caution.concerns, named))]
        return "".join(f" {mark}" for mark in marks)

    def _marked(self, block: TableOrChart, entry: Entry) -> TableOrChart:
        if not self._placed:
            return block
        if isinstance(block, Chart):
            name = "panel" if any(point.panel for point in block.points) else "row"
            by_name = grouped(block.points, lambda point: getattr(point, name))
            marks = {key: self._marks((point.link for point in its), entry) for key, its in by_name.items() if key}
            points = []
            for point in block.points:
                text = getattr(point, name)
                points.append(replace(point, **{name: text + marks.get(text, "")}))
            return replace(block, points=points)
        if not any(heading.is_figure for heading in block.headings):
            return block
        rows = [list(row) for row in block.rows]
        last = block.key_columns - 1
        for row in rows:
            row[last] = replace(row[last], text=row[last].text + self._marks((cell.link for cell in row), entry))
        return replace(block, rows=rows)


def _in_sweep(link: Link, entry: Entry) -> Link:
    return {"sweep": entry.sweep, **link} if entry.sweep else link
