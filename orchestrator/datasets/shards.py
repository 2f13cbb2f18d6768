"""Which files of a folder, or of a data set on the Hub, are its test rows."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from orchestrator.errors import InputError
from orchestrator.files.tables import SUFFIXES
from orchestrator.units import listing

# In order of preference. A file that names no split is read along with any.
_SPLITS = {
    "test": ("test",),
    "validation": ("validation", "valid", "val", "dev"),
    "train": ("train",),
}
_NO_ROWS = re.compile(r"dataset_(?:infos?|dict)\.json|state\.json")
_CONFIGURATION = re.compile(r"(?:^|[_-])config\.")
_SHARD = re.compile(r"(.*)-([0-9]+)-of-([0-9]+)\b")
_LATER_FORMATS = (".parquet", ".gz", ".txt")


class Shards(NamedTuple):
    paths: list[str]
    note: str  # what was and was not read; empty if all was


def choose_shards(paths: Sequence[str], where: str) -> Shards:
    """The files to read, of these relative paths. A subfolder's count only if they name a split and none is above."""
    data = [path for path in paths if PurePosixPath(path).suffix.lower() in SUFFIXES and not _is_metadata(path)]
    candidates = [path for path in data if "/" not in path] or [path for path in data if _split_of(path)]
    split = next((split for split in _SPLITS if split in map(_split_of, candidates)), None)
    if split:
        candidates = [
            path for path in candidates if _split_of(path) in (split, None) and not _CONFIGURATION.search(path)
        ]
    chosen = _without_copies(candidates)
    if not chosen:
        tops = dict.fromkeys(path.partition("/")[0] for path in paths)
        holds = f" It holds: {listing(tops)}. Name one of those." if paths else ""
        raise InputError(f"This folder has no data files ({', '.join(SUFFIXES)}) of its own.{holds}", where)
    folders = sorted({str(PurePosixPath(path).parent) for path in chosen})
    if len(folders) > 1:
        raise InputError(f"This holds several data sets: {listing(folders)}. Name one of those.", where)
    _require_every_shard(chosen, where)
    worth_naming = [path for path in paths if "/" not in path or path in data]
    unread = [path for path in worth_naming if path not in chosen]
    if not unread:
        return Shards(chosen, "")
    read = f"the {split} split was read ({listing(chosen)}), and " if split else ""
    return Shards(chosen, f"{where}: {read}these were not read: {listing(unread)}.")


def _is_metadata(path: str) -> bool:
    return _NO_ROWS.fullmatch(PurePosixPath(path).name) is not None


def _split_of(path: str) -> str | None:
    """The split that the path names last, as in data/test-00000-of-00001.parquet or 1.2_test.csv."""
    for word in reversed(re.findall(r"[a-z]+", path.lower())):
        for split, spellings in _SPLITS.items():
            if word in spellings:
                return split
    return None


def _without_copies(paths: Sequence[str]) -> list[str]:
    """The paths without copies: test.parquet, test.csv.gz or GSM8K's test_socratic beside test.csv."""
    paths = [path for path in paths if "_socratic." not in path or path.replace("_socratic.", ".") not in paths]
    first_formats = {_without_suffixes(path) for path in paths if not path.lower().endswith(_LATER_FORMATS)}
    return [
        path
        for path in paths
        if not path.lower().endswith(_LATER_FORMATS) or _without_suffixes(path) not in first_formats
    ]


def _without_suffixes(path: str) -> str:
    return str(PurePosixPath(path.removesuffix(".gz")).with_suffix(""))


def _require_every_shard(paths: Sequence[str], where: str) -> None:
    shards = [shard for path in paths if (shard := _SHARD.match(path))]
    for name, total in {(shard[1], int(shard[3])) for shard in shards}:
        held = len({shard[2] for shard in shards if (shard[1], int(shard[3])) == (name, total)})
        if held < total:
            advice = "Fetch the others, or name one file as the source."
            raise InputError(f"Only {held:,} of the {total:,} shards of '{name}' are here. {advice}", where)
