"""What to know of a data set's licence before passing its stories on."""

import re
from collections.abc import Iterable, Iterator

from orchestrator.exchange.bundles.records import DatasetEntry
from orchestrator.model.source import SOURCES, Source
from orchestrator.units import listing

_CONDITIONS = {
    r"\bCC BY\b": "with that credit",
    r"\bCC BY\S*-NC\b": "for non-commercial use only",
    r"\bCC BY\S*-SA\b": "under the same licence",
    r"\bMIT\b": "with its copyright notice",
}


def generator_of(source: str) -> Source | None:
    """The built-in source of that name, if it makes its own samples and so reads no file and downloads nothing."""
    found = SOURCES.built_in.get(source)
    return found if found and (found.proved or found.templates) else None


def credit_of(source: str) -> str | None:
    """A source's credit. A file gets that of a benchmark whose name is in its path, as a download's mostly is."""
    if source in SOURCES:
        return SOURCES[source].credit or None
    for word in re.findall("[a-z]+", source.lower()):
        named = SOURCES.built_in.get(word)
        if named and named.credit:
            return f"Its path suggests that it is `{word}`. {named.credit}"
    return None


def licence_notes(datasets: Iterable[DatasetEntry]) -> Iterator[str]:
    names_by_credit: dict[str | None, list[str]] = {}
    for dataset in datasets:
        if not generator_of(dataset.source):
            names_by_credit.setdefault(dataset.credit, []).append(dataset.name)
    for credit, names in names_by_credit.items():
        conditions = [words for pattern, words in _CONDITIONS.items() if re.search(pattern, credit or "")]
        if conditions:
            yield f"{listing(names)}: {credit} That licence limits passing this bundle on: {', '.join(conditions)}."
        else:
            known = credit or "Its licence is not known here."
            yield f"{listing(names)}: {known} The bundle holds its questions, so check that you may pass them on."
