"""Blocks as GitHub's Markdown, with no image and no HTML."""

import re
from collections.abc import Iterable, Sequence

from orchestrator.reporting.blocks import Block, Caution, Chart, Finding, Table
from orchestrator.reporting.render.text import as_tables, interval_lines

_COLUMNS = 90
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~#$!]")


def escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _BREAKS.sub(" ", text).strip())


def markdown(blocks: Iterable[Block]) -> str:
    return "".join(f"{_block(block)}\n\n" for block in blocks)


def table_alone(table: Table, cautions: Sequence[Caution]) -> str:
    return markdown([table, *cautions]).rstrip() + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Finding):
        return escaped(block.sentence)
    if isinstance(block, Caution):
        return f"> **Caution.** {escaped(block.marked_text)}"
    if isinstance(block, Table):
        return f"{_heading(block)}\n\n{_records(block) if block.as_records else _grid(block)}"
    if block.shape != "intervals":
        return "\n\n".join(map(_block, as_tables(block)))
    drawing = "\n".join(_CONTROL.sub(" ", line) for line in interval_lines(block, _COLUMNS))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", drawing)), default=0))
    return f"{_heading(block)}\n\n{fence}text\n{drawing}\n{fence}"


def _heading(block: Table | Chart) -> str:
    return f"**{escaped(block.title)}.** {escaped(block.caption)}".rstrip()


def _grid(table: Table) -> str:
    header, *rows = (" | ".join(map(escaped, row)) for row in (table.headers, *table.texts))
    rule = " | ".join("--:" if heading.is_figure else "---" for heading in table.headings)
    return "\n".join(f"| {line} |" for line in (header, rule, *rows))


def _records(table: Table) -> str:
    lines = []
    for first, *others in table.rows:
        lines.append(f"- **{escaped(first.text)}**")
        named = zip(table.headers[1:], others, strict=True)
        lines += [f"  - {escaped(header)}: {escaped(cell.text)}" for header, cell in named if cell.value is not None]
    return "\n".join(lines)
