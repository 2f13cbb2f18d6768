"""Printing sections of results."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeGuard

from orchestrator.advice import Advice, Notice, Step
from orchestrator.cli.advising import with_advice
from orchestrator.cli.output import LINE_COLUMNS, PIPE_COLUMNS, plain, say
from orchestrator.reporting.blocks import Block, Caution
from orchestrator.reporting.outline import Entry, Part, outline, with_cautions
from orchestrator.reporting.render import terminal
from orchestrator.reporting.render.text import default_parts, in_full
from orchestrator.reporting.section import Subject


def print_parts(subject: Subject, parts: Iterable[Part], piped_columns: int) -> list[Block]:
    """Print the parts with their cautions, and return the blocks that were printed."""
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else piped_columns
    printed: list[Block] = []

    def worded_parts() -> Iterator[Part]:
        for part in with_cautions(subject, parts):
            blocks = [_in_terms_of_the_command(block) for block in part.blocks]
            printed.extend(blocks)
            yield Part(part.entry, blocks)

    for line in terminal.lines(worded_parts(), columns):
        print(plain(line))
    return printed


def is_about_max_tokens(block: Block) -> TypeGuard[Caution]:
    return isinstance(block, Caution) and block.kind == "max_tokens"


def _in_terms_of_the_command(block: Block) -> Block:
    if is_about_max_tokens(block):
        return replace(block, advice=with_advice(Notice("", Advice(Step.RAISE_MAX_TOKENS))))
    return block


def print_in_full(subject: Subject, entries: Iterable[Entry]) -> bool:
    return bool(print_parts(subject, (in_full(entry.read()) for entry in entries), PIPE_COLUMNS))


def print_opening(subject: Subject) -> list[Block]:
    """Print the verdict and what carries it, and then how to get the rest. Returns the blocks that were printed."""
    left_out: list[str] = []
    printed = print_parts(subject, default_parts(outline(subject), left_out), LINE_COLUMNS)
    if left_out and subject.results.coverage().done:
        print()
        say(f"More: `orchestrator results {subject.results.sweep.name} --section` with {', '.join(left_out)}.")
    return printed
