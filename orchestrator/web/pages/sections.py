"""A tab of a sweep's results. Its sections are read in turn, and each block is shown as soon as it is ready."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from anyio import to_thread
from nicegui import background_tasks

from orchestrator.app.results import read_subject
from orchestrator.reporting.outline import Entry, outline, with_cautions
from orchestrator.reporting.section import TOPICS, Choices, Subject
from orchestrator.store.database import Connection
from orchestrator.web.failures import explain
from orchestrator.web.pages.blocks import DrawBlock, prepare_blocks
from orchestrator.web.pages.loading import Panel, site
from orchestrator.web.pages.widgets import box, empty, notice, parse_int, waiting

FIRST_TAB = "findings"


def tabs_of(db: Connection, name: str) -> list[str]:
    """The topics on which the sweep has something to show."""
    with read_subject(db, [name]) as subject:
        present = {entry.section.topic for entry in outline(subject)}
    return [topic for topic in TOPICS if topic in present]


def topic_tab(name: str, topic: str, query: Mapping[str, str]) -> None:
    a, b = query.get("a") or None, query.get("b") or None
    choices = Choices(
        at=parse_int(query.get("at")) or None,
        a=a,
        b=b,
        compared="model" if a or b else None,
        each_k=bool((a and b) or query.get("with")),
    )
    show_sections([name], partial(_on_tab, topic), choices, query.get("with") or None)


def _on_tab(topic: str, subject: Subject) -> list[Entry]:
    if topic == FIRST_TAB:
        return [entry for entry in outline(subject) if entry.level != "detail" or entry.section.topic == topic]
    entries = outline(subject, topic=topic)
    if subject.earlier:
        return [entry for entry in entries if entry.section.name == "against"]
    if subject.choices.at:
        return [entry for entry in entries if entry.section.name == "at_depth"]
    if subject.choices.a or subject.choices.b:
        return [entry for entry in entries if entry.section.name == "differences"]
    return entries


def show_sections(
    names: Sequence[str],
    choose: Callable[[Subject], list[Entry]],
    choices: Choices | None = None,
    earlier: str | None = None,
) -> None:
    place = Panel("stack loose section")
    with place:
        content, wait = box("stack loose"), box()
    with wait:
        waiting("Reading the results…")

    def read() -> Generator[DrawBlock, None, None]:
        """Read every section at one moment, even while the sweep runs."""
        with site().database() as db, read_subject(db, names, choices=choices, earlier=earlier) as subject:
            parts = with_cautions(subject, (entry.read() for entry in choose(subject)))
            found = (draw for part in parts for draw in prepare_blocks(part))
            yield next(found, partial(empty, "bar_chart", "Nothing to show", "This sweep has no such results."))
            yield from found

    async def fill() -> None:
        pending = read()
        try:
            while (draw := await to_thread.run_sync(next, pending, None)) and not place.is_gone:
                with content:
                    draw()
        except Exception as error:
            if not place.is_gone:
                with content:
                    notice(str(explain(error)), "bad")
        finally:
            with suppress(ValueError):  # at shutdown, its thread may still be in it
                await to_thread.run_sync(pending.close)
        if not place.is_gone:
            wait.delete()

    background_tasks.create(fill(), name="section")
