"""One data set of a stored sweep, read back with the prompts that it was asked in."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from orchestrator.files.spool import Spool
from orchestrator.model.sample import Dataset, Sample
from orchestrator.prompts.strategy import Message
from orchestrator.store.database import Row


class StoredSamples:
    """The rows wait in a spool, so they outlive the connection and take little memory."""

    def __init__(self, name: str, content_hash: str, rows: Iterable[Row]) -> None:
        self.name = name
        self._content_hash = content_hash
        self._rows: Spool[Row] = Spool(lambda row: row)
        self._places: dict[str, int] = {}
        self._by_k: dict[int | None, array[int]] = defaultdict(lambda: array("Q"))
        self._closed_labels: set[str] = set()
        self._templated = False
        for row in rows:
            place = self._places[row["sample_id"]] = self._rows.append((row,))
            self._by_k[row["k"]].append(place)
            self._templated |= bool(row["template"])
            if row["closed"]:
                self._closed_labels.add(row["expected"])

    def __iter__(self) -> Iterator[Sample]:
        return map(_sample, self._rows)

    def prompt(self, strategy: str, sample: Sample) -> list[Message] | None:
        if sample.sample_id not in self._places:
            return None
        messages: list[Message] | None = self._rows.at(self._places[sample.sample_id])["prompts"].get(strategy)
        return messages

    def as_dataset(self, today: Dataset | None, *, is_whole: bool) -> Dataset:
        """`today` is the same data as it is read now. It supplies the samples that a pilot has not stored."""
        counts = {k: len(places) for k, places in self._by_k.items()}
        rest = None if is_whole else today
        if rest:
            counts |= {k: max(count, counts.get(k, 0)) for k, count in rest.counts.items()}

        def samples(k: int | None) -> Iterator[Sample]:
            stored = (_sample(self._rows.at(place)) for place in self._by_k.get(k, ()))
            unstored: Iterable[Sample] = ()
            if rest and k in rest.counts:
                unstored = (sample for sample in rest.samples(k) if sample.sample_id not in self._places)
            return islice(chain(stored, unstored), counts[k])

        if rest:  # today's reading may put a stored sample under another k
            counts = {k: held for k in counts if (held := sum(1 for _ in samples(k)))}
        dataset = Dataset(
            name=self.name,
            counts=dict(sorted(counts.items(), key=lambda item: item[0] or 0)),
            samples=samples,
            labels=tuple(sorted(self._closed_labels)),
            content_hash=self._content_hash,
            templated=self._templated,
        )
        if today and today.labels:  # a `limit` may have left some out
            return replace(dataset, labels=today.labels)
        return dataset


def _sample(row: Row) -> Sample:
    detail = row["detail"]
    plain = ("sample_id", "k", "story", "question", "expected", "kind", "truth", "template", "name_set", "pair_id")
    return Sample(
        **{name: row[name] for name in (*plain, "verdict", "cluster")},
        query=detail["query"] and tuple(detail["query"]),
        facts=tuple(map(tuple, detail["facts"])),
        genders=detail["genders"],
        possible=tuple(detail["possible"]),
        chain=tuple(map(tuple, detail["chain"])),
        proof=detail["proof"],
        given=row["given"] or {},
        facets=row["facets"] or {},
    )
