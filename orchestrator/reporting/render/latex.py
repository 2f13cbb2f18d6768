"""Text and tables as LaTeX that pdflatex sets with booktabs and its own outline fonts."""

import re
from collections.abc import Sequence

from pylatexenc.latexencode import (
    RULE_DICT,
    UnicodeToLatexConversionRule,
    UnicodeToLatexEncoder,
    get_builtin_uni2latex_dict,
)

from orchestrator.reporting.blocks import Caution, Table

# Computer Modern has no ogonek.
PREAMBLE = r"\DeclareTextCommand{\k}{OT1}[1]{{\ooalign{#1\crcr\hidewidth\raise-1.45ex\hbox{`}}}}"

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_MINUS = re.compile(r"(?<![^\s(\[])-(?=[\d.]|\s[A-Z]\b)")
_MACRO = re.compile(r"\\([A-Za-z]+)")
# Any other text macro needs a package, or is set in a font that pdflatex may have only as a bitmap (Type 3).
_PLAIN_MACROS = set(
    """
    ensuremath H c d b k r u v i j l L o O ae AE oe OE aa AA ss
    textendash textemdash textellipsis textexclamdown textquestiondown
    textquoteleft textquoteright textquotedblleft textquotedblright pm times leq geq approx
    alpha beta gamma delta lambda mu pi sigma tau phi omega Delta Sigma Omega
    """.split()  # noqa: SIM905
)
_OURS = {
    **{character: f"{{{character}}}" for character in "[]*"},  # these would be read as options of a row's \\
    **{character: f"\\{character}" for character in "&%#_"},
    **{"$": r"{\char36}", "\\": r"$\backslash$", "{": r"$\{$", "}": r"$\}$", "|": "$|$", "<": "$<$", ">": "$>$"},
    **{"~": r"\~{}", "^": r"\^{}", '"': "''", "−": "$-$", "†": r"$\dagger$", "·": r"$\cdot$", "°": r"$^\circ$"},
    **{"–": "--", "—": "---"},
}


def _encoder() -> UnicodeToLatexEncoder:
    known = {
        code: text
        for code, text in get_builtin_uni2latex_dict().items()
        if code > 0x7F and set(_MACRO.findall(text)) <= _PLAIN_MACROS
    }
    rule = UnicodeToLatexConversionRule(RULE_DICT, known | {ord(character): text for character, text in _OURS.items()})
    return UnicodeToLatexEncoder(
        conversion_rules=[rule],
        unknown_char_policy=lambda character: f"{{[}}U+{ord(character):04X}{{]}}",
        unknown_char_warning=False,
    )


_ENCODER = _encoder()


def escaped(text: str) -> str:
    text = _MINUS.sub("−", _BREAKS.sub(" ", text))
    return str(_ENCODER.unicode_to_latex(re.sub(r'"([^"]*)"', r"“\1”", text)))


def tabular(headers: Sequence[str], rows: Sequence[Sequence[str]], is_figure: Sequence[bool]) -> str:
    """A booktabs table. A line break in a cell is kept."""
    sides = ["r" if right else "l" for right in is_figure]

    def line(cells: Sequence[str], anchor: str) -> str:
        return " & ".join(_cell(cell, side, anchor) for cell, side in zip(cells, sides, strict=True)) + r" \\"

    body = [r"\toprule", line(headers, "b"), r"\midrule", *(line(row, "t") for row in rows), r"\bottomrule"]
    return "\n".join(["", rf"\begin{{tabular}}{{{''.join(sides)}}}", *body, r"\end{tabular}"])


def floating(environment: str, caption: str, label: str, body: str, place: str = "") -> str:
    """A table has its caption above it, and a figure below."""
    named = rf"\caption{{{escaped(caption.strip())}}}\label{{{label}}}"
    parts = [named, body] if environment.startswith("table") else [body, named]
    return "\n".join([rf"\begin{{{environment}}}{place}", r"\centering", *parts, rf"\end{{{environment}}}", ""])


def table_alone(table: Table, cautions: Sequence[Caution]) -> str:
    caption = " ".join([f"{table.title}.", table.caption, *(caution.marked_text for caution in cautions)])
    rows = [[_BREAKS.sub(" ", text) for text in row] for row in table.texts]
    grid = tabular(table.headers, rows, [heading.is_figure for heading in table.headings])
    body = floating("table", caption, f"tab:{table.key}", rf"\small{grid}")
    needs = r"\usepackage{booktabs}" + (r" and \usepackage[T1]{fontenc}" if r"\k{" in body else "")
    return f"% Needs {needs}.\n{body}"


def _cell(text: str, side: str, anchor: str) -> str:
    if "\n" in text:
        lines = r" \\ ".join(map(escaped, text.split("\n")))
        return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"
    return "--" if text == "-" else escaped(text)
