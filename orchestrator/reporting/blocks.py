"""What a section gives, and every front shows: tables, charts, findings and cautions. They are plain data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self

from orchestrator.reporting.formats import NAME, ColumnType
from orchestrator.units import grouped, slug

Link = Mapping[str, Any]  # the filter that selects the samples behind a figure
Shape = Literal["intervals", "curves", "frontier", "progress", "boxes", "heatmap"]

_PLACES = ("sweep", "model", "dataset", "strategy", "k")


def link_to(row: object, **further: object) -> Link:
    """The link to the samples behind a row of a view. A None in `further` drops that part of the filter."""
    place = {name: getattr(row, name, None) for name in _PLACES} | further
    return {name: value for name, value in place.items() if value is not None}


@dataclass(frozen=True)
class Cell:
    type: str  # the name of a ColumnType
    value: Any
    text: str
    link: Link | None = None


@dataclass(frozen=True)
class Column:
    """How to get one cell from each of a table's items."""

    header: str
    type: ColumnType
    read: str | Callable[[Any], Any]  # an attribute's name, or a function
    narrower: Link = field(default_factory=dict)  # for a column that counts only some of its row's samples

    def value(self, item: object) -> Any:
        return getattr(item, self.read) if isinstance(self.read, str) else self.read(item)

    def cell(self, item: object, link: Link) -> Cell:
        value = self.value(item)
        return Cell(self.type.name, value, self.type.text(value), {**link, **self.narrower} or None)

    @property
    def heading(self) -> "Heading":
        return Heading(self.header, self.type.name, self.type.is_figure)


def varying(columns: Iterable[Column], items: Sequence[Any]) -> list[Column]:
    """The columns whose value is not the same for every item."""
    return [column for column in columns if len(set(map(column.value, items))) > 1]


def non_empty(columns: Iterable[Column], items: Sequence[Any]) -> list[Column]:
    """The columns in which some item has a value other than None or zero."""
    return [column for column in columns if any(map(column.value, items))]


@dataclass(frozen=True)
class Heading:
    text: str
    type: str  # the name of a ColumnType
    is_figure: bool


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    as_records: bool = False  # its cells are passages, so each row is shown as a list

    @classmethod
    def of(
        cls,
        title: str,
        caption: str,
        items: Iterable[Any],
        columns: Sequence[Column],
        link: Callable[[Any], Link] = link_to,
    ) -> Self:
        """A row for each item."""
        rows = [[column.cell(item, link(item)) for column in columns] for item in items]
        return cls(title, caption, [column.heading for column in columns], rows)

    @classmethod
    def pivot(
        cls,
        title: str,
        caption: str,
        items: Sequence[Any],
        down: Sequence[Column],
        across: Column,
        *,
        order: Sequence[Any] | None = None,
        figure: Column,
        totals: Sequence[Column] = (),
        link: Callable[[Any], Link] = link_to,
    ) -> Self:
        """A `figure` for each item, placed by `down` and `across`. `totals` read a row's list of items."""
        keys = order or list(dict.fromkeys(map(across.value, items)))
        rows = []
        for group in grouped(items, lambda item: tuple(column.value(item) for column in down)).values():
            shared = _in_common([link(item) for item in group])
            by_key = {across.value(item): figure.cell(item, link(item)) for item in group}
            row = [column.cell(group[0], shared) for column in down]
            row += [by_key.get(key, Cell(figure.type.name, None, figure.type.text(None))) for key in keys]
            rows.append(row + [column.cell(group, shared) for column in totals])
        headings = [column.heading for column in down]
        headings += [Heading(across.type.text(key), figure.type.name, figure.type.is_figure) for key in keys]
        return cls(title, caption, headings + [column.heading for column in totals], rows)

    @property
    def key(self) -> str:
        return slug(self.title)

    @property
    def headers(self) -> list[str]:
        return [heading.text for heading in self.headings]

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    @property
    def key_columns(self) -> int:
        """The number of first columns that name a row. They are repeated where the table is split."""
        names = [place for place, heading in enumerate(self.headings) if heading.type == NAME.name]
        return max(names, default=0) + 1

    @property
    def links(self) -> list[Link]:
        return [cell.link for row in self.rows for cell in row if cell.link]


@dataclass(frozen=True, kw_only=True)
class Point:
    """One mark of a chart. Each shape's function in render/plots.py says which fields it reads."""

    value: float | None
    low: float | None = None  # with only one end, the interval is open at the other
    high: float | None = None
    panel: str = ""
    row: str = ""
    series: str = ""
    x: float | None = None
    column: str = ""
    box: tuple[float, float, float] | None = None  # the quartiles, and the mean between them
    role: Literal["measured", "bound", "guide", "fit", "horizon", "best"] = "measured"
    label: str = ""  # written beside it
    note: str = ""  # shown on hovering
    link: Link | None = None


@dataclass(frozen=True)
class Axis:
    title: str
    scale: Literal["share", "points", "log", "linear"]
    includes: tuple[float, ...] = ()  # beside the chart's own values, so that the parts of a split chart match


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    shape: Shape
    points: Sequence[Point]
    axis: Axis  # of `value`
    x_axis: Axis | None = None
    columns: Sequence[str] = ()  # of a heatmap, in order

    @property
    def key(self) -> str:
        return slug(self.title)

    @property
    def links(self) -> list[Link]:
        return [point.link for point in self.points if point.link]


class Figures(Protocol):
    """A dataclass that holds all that its sentence says."""

    def sentence(self) -> str: ...


@dataclass(frozen=True)
class Finding:
    kind: str
    figures: Figures

    @property
    def sentence(self) -> str:
        return self.figures.sentence()


@dataclass(frozen=True)
class Caution:
    """What only the user can judge."""

    kind: str
    text: str
    rows: Sequence[Link] = ()  # those that it concerns. With none, it concerns all.
    mark: str = ""  # stands before it, and beside those rows
    advice: str = ""  # for whoever ran the sweep, so a paper leaves it out

    def concerns(self, link: Link) -> bool:
        return not self.rows or any(_overlap(row, link) for row in self.rows)

    @property
    def marked_text(self) -> str:
        return f"{self.in_print} {self.advice}".rstrip()

    @property
    def in_print(self) -> str:
        return f"{self.mark} {self.text}".lstrip()


Block = Table | Chart | Finding | Caution


def _in_common(links: list[Link]) -> Link:
    return {name: value for name, value in links[0].items() if all(link.get(name) == value for link in links)}


def _overlap(row: Link, link: Link) -> bool:
    """Whether a caution's row and a link share samples. A link with no model, as a baseline's, is in no model's row."""
    if "model" in row and "model" not in link:
        return False
    for name in row.keys() & link.keys():
        wanted = link[name] if isinstance(link[name], list) else [link[name]]
        if row[name] not in wanted:
            return False
    return True
