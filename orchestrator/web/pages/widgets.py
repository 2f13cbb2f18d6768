"""The small parts that pages are made of.

Others' text goes into `Text` or is assigned to a prop. It never goes into `.props("...")`, which is parsed.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, Literal

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

Tone = Literal["", "good", "busy", "warn", "bad"]
CellContent = str | Callable[[], object]

FIELD = "outlined dense"

_COLUMNS_ON_A_PHONE = 2
_LONG_CELL_CHARACTERS = 36
_QUOTED_NAME = re.compile(r"`([^`\n]+)`")
_ICONS = {"busy": "info_outline", "warn": "warning_amber", "bad": "error_outline"}
_BUTTONS = {"main": "unelevated", "plain": "outline", "quiet": "flat padding='4px 8px'"}


class Text(TextElement):
    def __init__(self, text: str, classes: str = "", tag: str = "div") -> None:
        super().__init__(tag=tag, text=text)
        self.classes(classes)


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def utc_time(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@contextmanager
def heading(title: str, about: str = "", level: str = "h1") -> Iterator[Text]:
    """Yields the title. What the block adds stands to its right."""
    with box("line"):
        with box("stack tight fill").style("flex-basis: 260px"):
            shown = Text(title, tag=level)
            if about:
                Text(about, "muted" if level == "h1" else "muted small", "p")
        with box("line actions"):
            yield shown


def titled(title: str, about: str = "", level: str = "h1") -> None:
    with heading(title, about, level):
        pass


def button(
    text: str, action: Callable[..., Any] | str | None = None, icon: str | None = None, look: str = "plain"
) -> ui.button:
    """`action` is a handler, or an address to go to."""
    made = ui.button(text, icon=icon, on_click=None if isinstance(action, str) else action)
    if isinstance(action, str):
        made.props["href"] = action
    return made.props(f"no-caps no-wrap {_BUTTONS[look]}")


def icon_button(icon: str, label: str, action: Callable[..., Any]) -> ui.button:
    made = ui.button(icon=icon, on_click=action, color="grey-8").props("flat round dense")
    made.props.update({"aria-label": label, "title": label})
    return made


def download_menu(label: str, addresses: dict[str, str], look: str = "plain") -> None:
    with button(label, icon="file_download", look=look), ui.menu().props("auto-close"):
        for text, address in addresses.items():
            ui.item(text).props("clickable role=menuitem").props.update({"href": address, "download": ""})


def tag(text: str, tone: Tone = "") -> Text:
    return Text(text, f"tag {tone}", "span")


def notice(text: str, tone: Literal["busy", "warn", "bad"] = "warn") -> None:
    with box(f"notice {tone}").props(f"role={'alert' if tone == 'bad' else 'status'}"):
        ui.icon(_ICONS[tone])
        with box("prose"):
            for index, part in enumerate(_QUOTED_NAME.split(text)):
                Text(part, tag="code" if index % 2 else "span")


def waiting(text: str = "Loading…") -> Text:
    with box("waiting").props("role=status"):
        ui.spinner(size="18px")
        return Text(text)


def empty(icon: str, title: str, advice: str) -> ui.element:
    with box("empty") as made:
        ui.icon(icon)
        Text(title, tag="h2")
        Text(advice, "muted", "p")
    return made


def passage(label: str, text: str | None, classes: str = "code") -> None:
    if text is not None:
        with box("stack tight"):
            Text(label, "muted small")
            Text(text or "(empty)", classes).props("tabindex=0" if "code" in classes else "")


@contextmanager
def folded(summary: str, *, opened: bool = False) -> Iterator[ui.element]:
    with box(tag="details").props("open" if opened else "") as details:
        Text(summary, tag="summary")
        with box("stack"):
            yield details


def bar(share: float, label: str) -> Callable[[float], None]:
    """Draw a progress bar, and return the function that moves it."""
    with box("bar").props("role=progressbar") as track:
        track.props["aria-label"] = label
        filled = box()

    def move(to: float) -> None:
        filled.style(f"width: {100 * min(to, 1):.1f}%")
        track.props["aria-valuenow"] = int(100 * min(to, 1))

    move(share)
    return move


def grid(
    headers: Sequence[str],
    rows: Iterable[Sequence[CellContent]],
    numeric: Sequence[bool] = (),
    links: Sequence[Sequence[str | None]] = (),
    *,
    sortable: bool = True,
) -> ui.element:
    """A cell is text, or a function that draws it. `links` has an address for each cell of text."""
    aligned = ["number" if right else "" for right in numeric] or [""] * len(headers)
    looks, header_props = [], "scope=col"
    if sortable:
        looks.append("sortable")
        header_props += " tabindex=0"
    if len(headers) > _COLUMNS_ON_A_PHONE:
        looks.append("folding")
    with box("scroll-x").props("tabindex=0"), box(" ".join(looks), "table") as table:
        with box(tag="thead"), box(tag="tr"):
            for header, classes in zip(headers, aligned, strict=True):
                Text(header, classes, "th").props(header_props)
        with box(tag="tbody"):
            for place, row in enumerate(rows):
                with box(tag="tr"):
                    addresses = links[place] if links else [None] * len(row)
                    for cell, header, classes, address in zip(row, headers, aligned, addresses, strict=True):
                        _cell(cell, classes, address).props["data-label"] = header
    return table


def _cell(cell: CellContent, classes: str, address: str | None) -> ui.element:
    if isinstance(cell, str) and len(cell) > _LONG_CELL_CHARACTERS:
        classes += " long"
    with Text(cell if isinstance(cell, str) and not address else "", classes, "td") as made:
        if not isinstance(cell, str):
            cell()
        elif address:
            link(cell, address, "plain")
    return made


def link(text: str, address: str, classes: str = "") -> Text:
    made = Text(text, classes, "a")
    made.props["href"] = address
    return made


def push_address(address: str) -> None:
    """Makes it the page's address without loading it, so that a reload and the back button both work."""
    ui.navigate.history.push(address)


def pager(page: int, size: int, total: int, address: Callable[[int], str]) -> None:
    """Draw the links to the pages before and after. `page` counts from 1."""
    first = (page - 1) * size
    with box("line"):
        shown = f"{first + 1:,}–{min(first + size, total):,}" if first < total else "None"
        Text(f"{shown} of {total:,}", "muted fill")
        if total > size or page > 1:
            last = max(math.ceil(total / size), 1)
            button("Previous", address(min(page - 1, last)), "chevron_left").props("rel=prev").set_enabled(page > 1)
            button("Next", address(page + 1)).props("icon-right=chevron_right rel=next").set_enabled(page < last)


def parse_int(text: str | None) -> int | None:
    """A number from an address, which anyone may have mistyped."""
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 8 else None


def link_tabs(addresses: dict[str, str], current: str) -> None:
    with box("tabs", "nav"):
        for label, address in addresses.items():
            ui.link(label, address).props("aria-current=page" if label == current else "")
