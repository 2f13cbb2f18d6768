"""The option `twins`: a data set in which each story is followed by its twins."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from orchestrator.errors import InputError
from orchestrator.files.spool import Spool
from orchestrator.model.kind import KINDS
from orchestrator.model.options import Options
from orchestrator.model.sample import Dataset, Sample, sample_fields
from orchestrator.model.twins import FACET, OFFERS_UNKNOWN, ORIGINAL, TWINS, UNKNOWN, NoTwinError, Twin
from orchestrator.units import listing

MAX_STORIES = 100_000

_VERSION = 1  # raise it when a change to the code gives other twins for the same seed
_RETOLD = (
    "Its stories are told again from their facts, originals too, so that a twin differs in one way alone. "
    "Accuracy on them is not accuracy on the source's own text."
)


def with_twins(dataset: Dataset, options: Options, seed: int) -> Dataset:
    """The data set with its twins. All are made at once, since only then is the number of samples known."""
    if not options.twins:
        return dataset
    stories = sum(dataset.counts.values())
    if stories > MAX_STORIES:
        raise InputError(
            f"'{dataset.name}' has {stories:,} stories, and `twins` takes at most {MAX_STORIES:,}. Lower its `limit`."
        )
    by_k = {k: Spool(Sample) for k in dataset.counts}
    left_out: Counter[str] = Counter()
    is_retold = False
    for k, spool in by_k.items():
        for sample in dataset.samples(k):
            try:
                rows = _story_with_twins(sample, dataset, options.twins, seed)
            except NoTwinError as error:
                left_out[str(error)] += 1
                continue
            is_retold |= rows[0].story != sample.story
            for row in rows:
                spool.append(sample_fields(row))
    reasons = listing(f"{count:,} because {reason}" for reason, count in left_out.most_common())
    if left_out.total() == stories:
        advice = "Choose other `twins`, or leave the option out."
        raise InputError(f"No story of '{dataset.name}' can have these twins: {reasons}. {advice}")
    notes = list(dataset.notes)
    if left_out:
        notes.append(f"{left_out.total():,} of {stories:,} stories are left out with all their twins: {reasons}.")
    name = dataset.name
    if is_retold:
        notes.append(_RETOLD)
        if not options.name:
            name += "-retold"
    labels = dataset.labels
    if "unanswerable" in options.twins:
        labels += (UNKNOWN,)
    return replace(
        dataset,
        name=name,
        counts={k: len(spool) for k, spool in by_k.items() if spool},
        samples=lambda k: iter(by_k.get(k, ())),
        seek=None,
        labels=labels,
        content_hash=hash_with_twins(dataset.content_hash, options),
        notes=tuple(notes),
    )


def hash_with_twins(content_hash: str, options: Options) -> str:
    if not options.twins:
        return content_hash
    return hashlib.sha256(repr((content_hash, options.twins, _VERSION)).encode()).hexdigest()


def _story_with_twins(sample: Sample, dataset: Dataset, wanted: Sequence[Twin], seed: int) -> list[Sample]:
    make_twins = KINDS[sample.kind].twins
    if FACET in sample.facets:
        raise NoTwinError(f"it already has the facet `{FACET}`")
    if make_twins is None or not sample.facts:
        raise NoTwinError("it lists no facts of a family or a map from which its text could be told again")
    if sample.verdict != "proved":
        raise NoTwinError("its facts do not prove its label")
    pair_id = sample.pair_id or sample.sample_id
    twins = [twin for twin in TWINS if twin in wanted]
    original = replace(sample, pair_id=pair_id, cluster=sample.cluster or sample.template or pair_id)
    offer = {OFFERS_UNKNOWN: True} if "unanswerable" in twins else {}
    return [
        replace(
            row,
            sample_id=sample.sample_id if name == ORIGINAL else f"{sample.sample_id}~{name}",
            given={**row.given, **offer},
            facets={**sample.facets, FACET: name},
        )
        for name, row in zip([ORIGINAL, *twins], make_twins(original, twins, dataset, seed), strict=True)
    ]
