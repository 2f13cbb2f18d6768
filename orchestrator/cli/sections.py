"""Printing sections of results."""

import shutil
import sys
from collections.abc import Iterable

from orchestrator.cli.output import LINE_COLUMNS, PIPE_COLUMNS, plain, say
from orchestrator.reporting.outline import Entry, Part, outline, with_cautions
from orchestrator.reporting.render import terminal
from orchestrator.reporting.render.text import default_parts, in_full
from orchestrator.reporting.section import Subject


def print_parts(subject: Subject, parts: Iterable[Part], piped_columns: int) -> bool:
    """Print the parts with their cautions. Returns whether there was anything to print."""
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else piped_columns
    has_printed = False
    for line in terminal.lines(with_cautions(subject, parts), columns):
        print(plain(line))
        has_printed = True
    return has_printed


def print_in_full(subject: Subject, entries: Iterable[Entry]) -> bool:
    return print_parts(subject, (in_full(entry.read()) for entry in entries), PIPE_COLUMNS)


def print_opening(subject: Subject) -> None:
    """The verdict and what carries it, and then how to get the rest."""
    left_out: list[str] = []
    print_parts(subject, default_parts(outline(subject), left_out), LINE_COLUMNS)
    if left_out and subject.results.coverage().done:
        print()
        say(f"More: `orchestrator results {subject.results.sweep.name} --section` with {', '.join(left_out)}.")
