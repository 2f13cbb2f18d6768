"""Which sample each imported reply answers. Rows that pose the same problem are one sample, whatever their ids."""

import hashlib
import pickle
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence

from orchestrator.datasets.questions.dataset import checked_samples
from orchestrator.datasets.questions.reader import DraftSample
from orchestrator.errors import InputError
from orchestrator.files.spool import Spool
from orchestrator.model.kind import KINDS
from orchestrator.model.sample import Dataset, Sample

_NOT_A_LETTER = re.compile(r"\W+")


class OwnQuestions:
    """The questions as the files of replies pose them."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        scratch.execute("create table questions (problem primary key, dataset, nth) without rowid")
        self._rows: dict[str, Spool[DraftSample]] = defaultdict(lambda: Spool(DraftSample))
        self._order: dict[str, int] = {}

    def place(self, dataset: str, row: DraftSample, question_key: str, where: str) -> tuple[int, int]:
        """Where its sample comes in `samples`."""
        dataset = f"{dataset}-{row.part}" if row.part else dataset
        story, question, expected, _, query, _, _, given = row.problem_fields
        problem = _digest(repr((dataset, question_key, story, question, expected, query, given, row.k, row.task)))
        known = self._scratch.execute("select dataset, nth from questions where problem = ?", [problem]).fetchone()
        if known:
            return known[0], known[1]
        place = self._order.setdefault(dataset, len(self._order)), len(self._rows[dataset])
        self._scratch.execute("insert into questions values (?, ?, ?)", (problem, *place))
        self._rows[dataset].append(row._replace(file=""))
        return place

    def names(self) -> list[str]:
        return list(self._rows)

    def samples(self) -> Iterator[tuple[str, Sample]]:
        for dataset, rows in self._rows.items():
            for sample in checked_samples(rows):
                yield dataset, sample


class KnownQuestions:
    """The questions as a source poses them, with its ids, facets and proofs."""

    def __init__(self, scratch: sqlite3.Connection, datasets: Sequence[Dataset]) -> None:
        self._scratch = scratch
        self._names = ", ".join(dataset.name for dataset in datasets)
        scratch.execute("create table known (letters, exact, dataset, sample, answered)")
        for dataset in datasets:
            for k in dataset.counts:
                rows = ((*_keys(each), dataset.name, pickle.dumps(each)) for each in dataset.samples(k))
                scratch.executemany("insert into known values (?, ?, ?, ?, false)", rows)
        scratch.execute("create index by_letters on known (letters)")

    def place(self, dataset: str, row: DraftSample, question_key: str, where: str) -> tuple[int, int]:
        query = "select rowid from known where letters = ? order by exact = ? desc, rowid limit 1"
        known = self._scratch.execute(query, _keys(row.sample("", None, None))).fetchone()
        if known is None:
            message = f"No sample of {self._names} has this story, question and answer. Check --dataset and --seed."
            raise InputError(message, where)
        self._scratch.execute("update known set answered = true where rowid = ?", known)
        return 0, known[0]

    def names(self) -> list[str]:
        return [name for (name,) in self._scratch.execute("select distinct dataset from known where answered")]

    def samples(self) -> Iterator[tuple[str, Sample]]:
        for dataset, pickled in self._scratch.execute(
            "select dataset, sample from known where answered order by rowid"
        ):
            yield dataset, pickle.loads(pickled)  # written above, and by nobody else


def _keys(sample: Sample) -> tuple[bytes, bytes]:
    """Two hashes of a problem. Tools differ in spaces and punctuation, so the first is of letters and digits alone."""
    text = f"{sample.story} {KINDS[sample.kind].show(sample)}"
    return _digest(f"{_NOT_A_LETTER.sub('', text)} {sample.expected}"), _digest(" ".join(text.split()))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
