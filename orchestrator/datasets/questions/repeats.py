"""Files of one folder that ask the same questions. Each would be bought twice, and would narrow the intervals."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from orchestrator.datasets.questions.compact_counter import CompactCounter
from orchestrator.datasets.questions.reader import DraftSample
from orchestrator.errors import InputError
from orchestrator.units import listing

_SHARE_OF_A_COPY = 0.9
_FEWEST_OF_A_COPY = 10


def refuse_repeated_files(rows: Iterable[DraftSample]) -> None:
    anywhere, in_file = CompactCounter(), CompactCounter()
    earlier: list[str] = []
    earlier_rows = 0
    for file, own_rows in groupby(rows, attrgetter("file")):
        count = repeated = 0
        for row in own_rows:
            problem = row.problem_key
            count += 1
            repeated += anywhere.add(problem) > in_file.add((file, problem))
        if repeated >= max(_FEWEST_OF_A_COPY, _SHARE_OF_A_COPY * min(count, earlier_rows)):
            advice = "Name one file as the source, or move the other out of the folder."
            raise InputError(f"{repeated:,} of its {count:,} questions are also in {listing(earlier)}. {advice}", file)
        earlier.append(file)
        earlier_rows += count
