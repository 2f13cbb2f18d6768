"""A report for print: the findings, the methods, and as many figures and tables as four pages hold."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import vl_convert

from orchestrator.reporting.blocks import Caution, Chart, Finding, Table
from orchestrator.reporting.outline import Entry, Part, TableOrChart, with_cautions
from orchestrator.reporting.render import latex
from orchestrator.reporting.render.figures import fitted
from orchestrator.reporting.render.terminal import column_groups
from orchestrator.reporting.render.vega import Look
from orchestrator.reporting.report import Report, with_stems

# Lengths are in points.
_WIDTHS = {"column": 237.6, "page": 504}
_COLUMN_HEIGHT = 648
_ROOM = 8 * _COLUMN_HEIGHT * 0.72  # of four pages' columns. LaTeX leaves the rest empty around floats.
_MOST_FIGURE_HEIGHT = 500
_FONT = 7.2
_LINE, _CHARACTERS_IN_A_COLUMN = 12, 50  # of running text and captions
_TABLE_LINE, _TABLE_LINES = 9.5, 40
_CHARACTER, _GAP = 4.0, 6  # in a table
_CELL_CHARACTERS = 26
_AROUND_A_FLOAT = 30
_TITLE = 2 * 110
_ALWAYS_CITED = ("infersweep", "miller", "holm")
_PREAMBLE = r"""\documentclass[twocolumn]{article}
\usepackage[letterpaper, textwidth=7in, textheight=9in, columnsep=0.4in]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\extrafloats{500}
\setcounter{topnumber}{4}
\setcounter{dbltopnumber}{4}
\setcounter{totalnumber}{6}
\renewcommand{\topfraction}{0.95}
\renewcommand{\dbltopfraction}{0.95}
\renewcommand{\floatpagefraction}{0.8}
\renewcommand{\dblfloatpagefraction}{0.8}
\renewcommand{\textfraction}{0.02}
\setlength{\emergencystretch}{\columnwidth}
"""


@dataclass
class _Float:
    name: str  # of its .tex file
    tex: str = ""
    length: float = 0  # of a column that it takes
    pictures: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Paper:
    files: dict[str, bytes]  # by name, paper.tex first
    left_out: list[str]  # the files of floats that paper.tex had no room for


def paper(report: Report, width: str) -> Paper:
    """The paper's files. `width` is "column" or "page". Each figure and table is a .tex file of its own."""
    parts = [_for_print(entry.read(), report) for entry in report.entries if _is_printed(entry, report)]
    parts = list(with_cautions(report.subject, parts))
    prose = {"Findings": [report.note] if report.note else [], "Methods": []}
    floats = []
    for part in parts:
        prose["Methods" if part.entry.section.topic == "method" else "Findings"] += _sentences(part)
    for stem, block, _ in with_stems(parts):
        caption = " ".join(filter(None, [f"{block.title}.", block.caption]))
        if isinstance(block, Chart):
            floats.append(_figure(block, f"figure-{stem}", caption, width))
        else:
            floats.append(_table(block, f"table-{stem}", caption, width))

    references = _references(report, parts)
    characters = sum(len(text) + _CHARACTERS_IN_A_COLUMN for texts in prose.values() for text in texts)
    room = _ROOM - _TITLE - _LINE * (characters / _CHARACTERS_IN_A_COLUMN + 5 * len(references))
    shown: list[_Float] = []
    for each in floats:
        if report.in_full or not shown or each.length <= room:
            shown.append(each)
            room -= each.length

    files = {"paper.tex": _document(report.title, prose, shown, list(references)).encode()}
    files["references.bib"] = "\n".join(references.values()).encode()
    for each in floats:
        files |= {f"{each.name}.tex": each.tex.encode(), **each.pictures}
    return Paper(files, [f"{each.name}.tex" for each in floats if each not in shown])


def _is_printed(entry: Entry, report: Report) -> bool:
    return report.in_full or entry.level != "detail" or entry.section.in_paper


def _for_print(part: Part, report: Report) -> Part:
    """The blocks that fit in print: no passages, and no confusion matrix too wide for text of 7 points."""

    def fits(block: object) -> bool:
        if isinstance(block, Chart):
            return block.shape != "heatmap" or len(block.columns) <= 8
        if isinstance(block, Table):
            # A chart's table repeats it, so only a section that is in the paper for more than its charts has one.
            return not block.as_records and (report.in_full or not part.has(Chart) or part.entry.section.in_paper)
        return True

    return part.where(fits)


def _sentences(part: Part) -> list[str]:
    """A part's running text. Cautions go there, so that none is lost with a float that is left out."""
    findings = [block.sentence for block in part.blocks if isinstance(block, Finding)]
    if part.entry.section.topic != "method":
        findings = [" ".join(findings)] if findings else []
    return findings + [block.in_print for block in part.blocks if isinstance(block, Caution)]


def _document(title: str, prose: dict[str, list[str]], floats: list[_Float], cited: list[str]) -> str:
    def section(heading: str) -> list[str]:
        return [rf"\section{{{heading}}}", *(f"{latex.escaped(text)}\n" for text in prose[heading])]

    inputs = [rf"\input{{{each.name}}}" for each in floats]
    lines = [
        _PREAMBLE + latex.PREAMBLE,
        rf"\title{{{latex.escaped(title)}}}\author{{}}\date{{}}",
        r"\begin{document}",
        r"\maketitle",
        *section("Findings"),
        *inputs[:1],
        *section("Methods"),
        rf"For the data and the statistics, see~\cite{{{','.join(cited)}}}.",
        "",
        *inputs[1:],
        r"\bibliographystyle{plain}",
        r"\bibliography{references}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _references(report: Report, parts: list[Part]) -> dict[str, str]:
    """The BibTeX entries to cite. Each entry's key is the name of the source that it is for."""
    bibliography = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
    entries = dict(re.findall(r"(?ms)(?=^@\w+\{(\w+),)(.*?^\}\n)", bibliography))
    named = [row.source for results in report.subject.sweeps for row in results.sources()]
    named += [
        block.sentence
        for part in parts
        for block in part.blocks
        if isinstance(block, Finding) and block.kind == "citation"
    ]
    used = {word for text in named for word in re.findall("[a-z]+", text.lower())}
    return {key: entry for key, entry in entries.items() if key in used or key in _ALWAYS_CITED}


def _captions(caption: str, block: TableOrChart, count: int) -> Iterator[str]:
    yield caption
    for number in range(2, count + 1):
        yield f"{block.title} (part {number} of {count})."


def _numbered(name: str, number: int) -> str:
    return f"{name}-part-{number + 1}" if number else name


def _length(height: float, caption: str, columns: int) -> float:
    lines = math.ceil((len(caption) + 10) / _CHARACTERS_IN_A_COLUMN / columns)
    return columns * (height + _LINE * lines + _AROUND_A_FLOAT)


def _figure(chart: Chart, name: str, caption: str, width: str) -> _Float:
    drawings = list(fitted(chart, Look(_WIDTHS[width], _FONT), _MOST_FIGURE_HEIGHT))
    environment, columns = ("figure*", 2) if width == "page" else ("figure", 1)
    made = _Float(name)
    for number, (drawn, text) in enumerate(zip(drawings, _captions(caption, chart, len(drawings)), strict=True)):
        stem = _numbered(name, number)
        made.pictures[f"{stem}.pdf"] = vl_convert.svg_to_pdf(drawn.svg)
        # The box hides the hundredths of a point by which TeX's inch and the file's differ.
        picture = rf"\makebox[\linewidth]{{\includegraphics{{{stem}.pdf}}}}"
        made.tex += latex.floating(
            environment, text, stem.replace("figure-", "fig:", 1), picture, "[!htbp]" if columns == 1 else "[!tp]"
        )
        made.length += _length(drawn.height, text, columns)
    return made


def _table(table: Table, name: str, caption: str, width: str) -> _Float:
    """A table as a float. One too wide for a column takes the page, and one too wide or long for that is split."""
    rows = [[textwrap.fill(cell, _CELL_CHARACTERS) for cell in row] for row in table.texts]
    characters = [max(_longest_line(row[place]) for row in rows) for place in range(len(table.headings))]
    headers = [textwrap.fill(header, max(most, 10)) for header, most in zip(table.headers, characters, strict=True)]
    widths = [
        _CHARACTER * max(_longest_line(header), most) + _GAP for header, most in zip(headers, characters, strict=True)
    ]
    is_narrow = width == "column" and sum(widths) <= _WIDTHS["column"]
    environment, columns = ("table", 1) if is_narrow else ("table*", 2)
    groups = column_groups(widths, table.key_columns, _WIDTHS["page"])
    pieces = [(places, lines) for places in groups for lines in _row_groups(rows)]
    made = _Float(name)
    for number, ((places, lines), text) in enumerate(zip(pieces, _captions(caption, table, len(pieces)), strict=True)):
        header, *cells = ([row[place] for place in places] for row in (headers, *lines))
        grid = latex.tabular(header, cells, [table.headings[place].is_figure for place in places])
        # The widths above are estimates, so a table that still sticks out is made to fit.
        body = rf"\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2:g}pt}}%" + "\n"
        body += rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%{grid}}}"
        label = _numbered(name, number).replace("table-", "tab:", 1)
        made.tex += latex.floating(environment, text, label, body, "[!htbp]" if is_narrow else "[!tp]")
        made.length += _length(_TABLE_LINE * (1 + sum(map(_height, (header, *cells)))), text, columns)
    return made


def _longest_line(cell: str) -> int:
    return max(map(len, cell.split("\n")))


def _height(row: Sequence[str]) -> int:
    return max(cell.count("\n") for cell in row) + 1


def _row_groups(rows: list[list[str]]) -> list[list[list[str]]]:
    """The rows in groups of about equal length, so that the last is no stub."""
    size = math.ceil(len(rows) / math.ceil(sum(map(_height, rows)) / _TABLE_LINES))
    return [rows[start : start + size] for start in range(0, len(rows), size)]
