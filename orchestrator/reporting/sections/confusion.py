"""Which label is taken for which, for any closed set of labels."""

from collections import Counter
from collections.abc import Iterator, Sequence

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.reporting.blocks import Axis, Block, Chart, Link, Point, link_to
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped

_MOST_LABELS = 30
_MOST_STRAY_ANSWERS = 3
_ANOTHER, _NO_ANSWER = "(another)", "(no answer)"
_SHARE = Axis("Share of the label's replies", "share")


def _blocks(subject: Subject) -> Iterator[Block]:
    by_setting = grouped(subject.results.confusion(), lambda row: (row.dataset, row.strategy))
    for (dataset, strategy), cells in by_setting.items():
        yield _chart(f"Confusion of labels on {dataset}, {strategy}", cells)


def _chart(title: str, cells: list[rows.Confusion]) -> Chart:
    labels: Counter[str] = Counter()
    for row in cells:
        labels[row.expected] += row.jobs
    shown = [label for label, _ in labels.most_common(_MOST_LABELS)]
    # A wrong answer is stored as it is compared, which may be in another case than the label that it names.
    spelling = {label.casefold(): label for label in shown} | {label: label for label in shown}
    strays: Counter[str] = Counter()
    for row in cells:
        if row.extracted and row.jobs > row.correct and row.extracted not in spelling:
            strays[row.extracted] += row.jobs - row.correct
    spelling |= {answer: answer for answer, _ in strays.most_common(_MOST_STRAY_ANSWERS)}

    squares: dict[tuple[str, str, str], list[tuple[rows.Confusion, int]]] = {}
    for row in sorted((row for row in cells if row.expected in shown), key=lambda row: shown.index(row.expected)):
        if row.correct:
            squares.setdefault((row.model, row.expected, row.expected), []).append((row, row.correct))
        if row.jobs > row.correct:
            column = _NO_ANSWER if row.extracted is None else spelling.get(row.extracted, _ANOTHER)
            column = _ANOTHER if column == row.expected else column  # a user overruled the scorer
            squares.setdefault((row.model, row.expected, column), []).append((row, row.jobs - row.correct))

    points = []
    for (model, label, column), counts in squares.items():
        replies = sum(count for _, count in counts)
        share = sum(row.share * count / row.jobs for row, count in counts)
        link = _link(label, column, [row for row, _ in counts])
        note = f"{label} answered as {column}: {replies:,}"
        points.append(
            Point(value=share, panel=model, row=label, column=column, label=str(replies), note=note, link=link)
        )
    caption = "Rows are labels and columns answers. Numbers count replies, and right ones are on the diagonal."
    if len(shown) < len(labels):
        caption += f" The {len(shown)} commonest of {len(labels):,} labels are shown."
    used = {point.column for point in points}
    further = [column for column in (*spelling.values(), _ANOTHER, _NO_ANSWER) if column in used]
    return Chart(title, caption, "heatmap", points, _SHARE, columns=list(dict.fromkeys([*shown, *further])))


def _link(label: str, column: str, square: Sequence[rows.Confusion]) -> Link:
    if column == label:
        return link_to(square[0], expected=label, outcome="correct")
    if column == _NO_ANSWER:
        return link_to(square[0], expected=label, outcome="unanswered")
    return link_to(square[0], expected=label, extracted=[row.extracted for row in square])


def _applies(subject: Subject) -> bool:
    found = design(subject.results)
    return found.reply_traits.wrong and found.has_closed_labels


CONFUSION = Section(name="confusion", topic="errors", place=10, blocks=_blocks, applies=_applies)
