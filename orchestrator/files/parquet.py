"""Parquet, a batch of rows at a time. A row's number stands for its line."""

import io
import json
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

from orchestrator.errors import InputError, one_line
from orchestrator.files.compressed import check_expansion
from orchestrator.files.content import Content
from orchestrator.files.documents import Document
from orchestrator.files.text import MAX_WRITTEN_ROW, ROW_TOO_LONG
from orchestrator.files.yaml_tree import Place

_BATCH_ROWS = 256
_VALUE_BYTES = 4


def is_parquet(content: Content) -> bool:
    return content.starts_with(b"PAR1\x15")


def read_records(content: Content) -> Iterator[Document]:
    import pyarrow  # slow to import
    import pyarrow.parquet

    with content.open() as file:
        try:
            class_names = _class_names(pyarrow.parquet.read_schema(file).metadata)
            for number, row in enumerate(_rows(file, content.name), 1):
                for column in class_names.keys() & row.keys():
                    if isinstance(row[column], int):
                        row[column] = class_names[column].get(row[column])
                yield Document(_as_in_json(row), content.name, Place(number))
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise InputError(f"The Parquet file is damaged or cut short. {one_line(error)}", content.name) from None


def _rows(file: BinaryIO, name: str) -> Iterator[dict[str, Any]]:
    """The file's rows. Each size limit is checked before the step that would take the memory."""
    import pyarrow.parquet

    packed_bytes = file.seek(0, io.SEEK_END)
    layout = pyarrow.parquet.read_metadata(file)
    groups = map(layout.row_group, range(layout.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    stated_bytes = sum(max(chunk.total_uncompressed_size, _VALUE_BYTES * chunk.num_values) for chunk in chunks)
    check_expansion(stated_bytes, packed_bytes, name)
    # Read as a dictionary, a text that many rows repeat is held once. Arrow cannot read delta encodings so.
    with_deltas = {chunk.path_in_schema for chunk in chunks if "DELTA" in "".join(chunk.encodings)}
    repeating = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page} - with_deltas
    parquet = pyarrow.parquet.ParquetFile(file, read_dictionary=list(repeating))
    done = unpacked_bytes = 0
    for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
        parts = [batch]
        if sum(map(_unpacked_bytes, batch.columns)) > MAX_WRITTEN_ROW:
            parts = [batch.slice(index, 1) for index in range(len(batch))]
        for part in parts:
            size = sum(map(_unpacked_bytes, part.columns))
            if size > MAX_WRITTEN_ROW:
                raise InputError(ROW_TOO_LONG, f"{name}:{done + 1}")
            done += len(part)
            unpacked_bytes += size
            check_expansion(unpacked_bytes, packed_bytes, name)
            yield from part.to_pylist()


def _unpacked_bytes(values: Any) -> int:
    import pyarrow.compute

    if isinstance(values, pyarrow.StructArray):
        return sum(map(_unpacked_bytes, values.flatten()))
    if isinstance(values, pyarrow.MapArray):
        return _unpacked_bytes(values.values)
    if pyarrow.types.is_nested(values.type):
        return _unpacked_bytes(values.flatten())
    if isinstance(values, pyarrow.DictionaryArray) and not pyarrow.types.is_primitive(values.type.value_type):
        lengths = pyarrow.compute.binary_length(values.dictionary).take(values.indices)
        return int(pyarrow.compute.sum(lengths).as_py() or 0)
    return int(values.nbytes)


def _class_names(metadata: Any) -> dict[str, dict[int, str]]:
    """The names of each column's classes, which the Hub stores as numbers. A withheld label, -1, has none."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {
            column: dict(enumerate(map(str, feature["names"])))
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        return {}


def _as_in_json(value: Any) -> Any:
    """Numbers and dates as text, as the other formats give them."""
    if value is None or isinstance(value, str | bool | bytes):
        return value
    if isinstance(value, dict):
        return {key: _as_in_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_in_json(item) for item in value]
    if isinstance(value, float) and math.isnan(value):
        return None
    return str(value)
