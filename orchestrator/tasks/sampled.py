"""The rows that `dataset sample` writes, read back as the samples that they were."""

from collections.abc import Collection

from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.model.kind import KINDS
from orchestrator.model.question_rows import Problem, Row
from orchestrator.model.sample import Fact, Sample
from orchestrator.model.shape import OPEN_LABELS, RowMetadata, Shape
from orchestrator.model.twins import OFFERS_UNKNOWN

_RECORDED = ("dataset", "kind", "truth", "template", "name_set", "pair_id", "verdict", "possible", "chain", "proof")
_READ_HERE = ("given", "facets", "cluster", "facts", "genders", "query", "labels", "open_labels")
_AS_WRITTEN = "as `dataset sample` wrote it"


def _fits(columns: Collection[str]) -> bool:
    return {"sample_id", "expected", "kind", "verdict"} <= set(columns)


def _metadata(row: Row, file: str) -> RowMetadata:
    shared = [row_values.text(row, column) for column in ("cluster", "template", "pair_id")]
    facets = row_values.mapping(row, "facets")
    if not all(isinstance(value, str) for value in facets.values()):
        raise row_values.cell_error(row, "facets", "names with values that are text")
    cluster = next(filter(None, shared), None)
    return RowMetadata(
        task=facets.get("task"), cluster=cluster, facets=facets, recorded=_recorded(row), offered=_offered(row)
    )


def _offered(row: Row) -> tuple[str, ...]:
    """The labels that the source offered, since the prompt must not depend on which these few rows have."""
    stated = row_values.text(row, "open_labels").lower()
    # A file without that column has open labels only if it came from `lineage`.
    if stated == "true" or (not stated and row_values.text(row, "dataset") == "lineage"):
        return OPEN_LABELS
    return tuple(row_values.texts(row, "labels"))


def _recorded(row: Row) -> tuple[str, Problem] | None:
    """The kind and problem that a row records. None for a row without `given`, which is read as any other."""
    if "given" not in row.cells:
        return None
    name, given = row_values.text(row, "kind"), row_values.mapping(row, "given")
    if name not in KINDS.built_in:
        raise InputError(f"Rows of the kind '{name}' cannot be read from a file. Name their source instead.", row.where)
    kind, label = KINDS[name], row_values.text(row, "expected")
    try:
        kind.show(Sample("", None, "", "", "", name, "", given=given))
        kind.chance(given)
    except (LookupError, TypeError, ValueError, ZeroDivisionError):
        raise row_values.cell_error(row, "given", _AS_WRITTEN) from None
    query = None
    if row_values.has_value(row, "query"):
        a, b = row_values.names(row, "query", row_values.literal(row, "query", _AS_WRITTEN), 2, _AS_WRITTEN)
        query = (a, b)
    # With its facts, a label is checked again. Those of an unanswerable twin prove none.
    facts = () if OFFERS_UNKNOWN in given else _facts(row)
    genders = row_values.mapping(row, "genders")
    if not all(gender in ("male", "female") for gender in genders.values()):
        raise row_values.cell_error(row, "genders", _AS_WRITTEN)
    truth = row_values.text(row, "truth") or label
    return name, Problem("", "", label, truth, query, facts, genders, given)


def _facts(row: Row) -> tuple[Fact, ...]:
    listed = row_values.literal(row, "facts", _AS_WRITTEN) if row_values.has_value(row, "facts") else []
    if not isinstance(listed, list | tuple):
        raise row_values.cell_error(row, "facts", _AS_WRITTEN)
    triples = (row_values.names(row, "facts", fact, 3, _AS_WRITTEN) for fact in listed)
    return tuple((a, term, b) for a, term, b in triples)


SHAPE = Shape(
    name="sampled",
    fits=_fits,
    metadata=_metadata,
    unread=lambda column: column in (*_RECORDED, *_READ_HERE),
)
