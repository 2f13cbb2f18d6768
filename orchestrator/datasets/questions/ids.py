"""An id for every row, which adding a row or mending a label leaves as it was."""

from collections.abc import Iterator
from pathlib import PurePath

from orchestrator.datasets.questions.reader import Entry
from orchestrator.datasets.questions.tally import Tally
from orchestrator.files.spool import Spool


def identified(entries: Spool[Entry], *, several_files: bool) -> Iterator[tuple[Entry, str, str | None]]:
    """Each entry with an id of its own, and its template if it has one."""
    uses, reserved, in_file = (Tally(len(entries)) for _ in range(3))

    def own_id(entry: Entry) -> str:
        if entry.given_id and entry.instance and uses[entry.file, entry.given_id] > 1:
            return f"{entry.given_id}-{entry.instance}"
        return entry.given_id or entry.digest

    def reserve(entry: Entry) -> None:
        reserved.add(own := own_id(entry))
        if several_files:
            in_file.add((entry.file, own))

    has_instances = False
    for entry in entries:
        if entry.given_id:
            uses.add((entry.file, entry.given_id))
        if entry.instance:
            has_instances = True
        else:
            reserve(entry)
    if has_instances:  # their ids wait until every use is counted
        for entry in entries:
            if entry.instance:
                reserve(entry)

    seen, made_up = Tally(), Tally()
    for entry in entries:
        unique = own = own_id(entry)
        if (claims := reserved[own]) > 1 or (several_files and seen[own]):
            is_shared = several_files and in_file[entry.file, own] < claims
            first = f"{PurePath(entry.file).stem}:{own}" if is_shared else own
            while True:
                turn = seen.add(first)
                unique = first if turn == 1 else f"{first}#{turn}"
                if unique == own or (not reserved[unique] and made_up.add(unique) == 1):
                    break
        # GSM-Symbolic's id names the template, whose instances are not independent.
        clustered = entry.given_id and (entry.instance or uses[entry.file, entry.given_id] > 1)
        yield entry, unique, entry.given_id if clustered else None
