"""A plug-in's source, held to what the rest of the product assumes. Its faults become errors that name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import orjson
from pydantic import TypeAdapter, ValidationError

from orchestrator.datasets.questions.compact_counter import CompactCounter
from orchestrator.datasets.selecting import limited, nothing_selected, wanted
from orchestrator.errors import InfersweepError, one_line
from orchestrator.model.kind import KINDS
from orchestrator.model.options import Options
from orchestrator.model.sample import Dataset, Sample
from orchestrator.model.source import Files, Source

_MAX_KEY_BYTES = 2000  # Postgres indexes ids, and an index entry is at most 2,704 bytes


def open_guarded(source: Source, options: Options, seed: int) -> Dataset | Files:
    """Open a plug-in's source. `k`, `limit` and `only` are applied here too, so the plug-in may ignore them."""
    with _blaming(source):
        opened = source.open(options, seed)
        if isinstance(opened, Files):
            return opened
        if not isinstance(opened, Dataset):
            raise TypeError(f"`open` must return a Dataset or Files, not {type(opened).__name__}")

    def passing(k: int | None) -> Iterator[Sample]:
        for sample in _checked_samples(source, opened, k):
            if not options.only or sample.verdict in options.only:
                yield sample

    held = {k: count for k, count in opened.counts.items() if wanted(options, k)}
    if options.only:
        held = {k: sum(1 for _ in passing(k)) for k in held}
    counts, notes = limited(held, options)
    if not counts:
        raise nothing_selected(source.name, opened.counts, options)
    return replace(
        opened, counts=counts, samples=lambda k: islice(passing(k), counts[k]), notes=(*opened.notes, *notes), seek=None
    )


def _checked_samples(source: Source, dataset: Dataset, k: int | None) -> Iterator[Sample]:
    promised, made, ids = dataset.counts[k], 0, CompactCounter()
    checker = TypeAdapter(Sample)
    with _blaming(source):
        for sample in islice(dataset.samples(k), promised):
            checked = _checked(checker, sample)
            if checked.k != k:
                raise ValueError(f"the sample '{checked.sample_id}' has k = {checked.k}, among those of k = {k}")
            if ids.add(checked.sample_id) > 1:
                raise ValueError(f"two samples have the id '{checked.sample_id}'")
            made += 1
            yield checked
        if made < promised:
            raise ValueError(f"it promised {promised:,} samples for k = {k}, and gave {made:,}")


def _checked(checker: TypeAdapter[Sample], sample: Sample) -> Sample:
    try:
        checked = checker.validate_python({field: getattr(sample, field) for field in Sample.__slots__})
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"a sample's {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if checked.kind not in KINDS:
        raise ValueError(f"no kind of answer is named '{checked.kind}'")
    if len(checked.sample_id.encode()) > _MAX_KEY_BYTES:
        raise ValueError(f"a sample's id is over {_MAX_KEY_BYTES:,} bytes")
    if rb"\u0000" in orjson.dumps(checked).replace(rb"\\", b""):
        raise ValueError(f"the sample '{checked.sample_id}' holds a NUL character, which cannot be stored")
    return checked


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    try:
        yield
    except InfersweepError:
        raise
    except (Exception, SystemExit) as error:
        raise InfersweepError(f"The source '{source.name}', from a plug-in, failed. {one_line(error)}") from error
