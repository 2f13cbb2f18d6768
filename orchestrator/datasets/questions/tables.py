"""A question file as a table, whether its format is a general one or a benchmark's own."""

from orchestrator.datasets.questions.columns import layout_for
from orchestrator.datasets.questions.options import ColumnMap
from orchestrator.errors import InputError
from orchestrator.files.documents import Document
from orchestrator.files.rows import DataTable, table_from_records
from orchestrator.files.tables import DataFile
from orchestrator.files.yaml_tree import Place
from orchestrator.model.shape import SHAPES, Shape, TextForm


def question_table(file: DataFile, mapping: ColumnMap | None) -> DataTable:
    layout = layout_for(mapping)
    form = own_text_form(file)
    if form is None or file.header_fit(layout).is_complete:
        return file.table(layout)
    records = (Document(cells, file.name, Place(line)) for line, cells in form.rows(file.lines(), file.name))
    return table_from_records(records, file.name, layout)


def adapted(table: DataTable, shape: Shape | None) -> DataTable:
    """The table with the usual columns that `shape` makes, and without the rows that it finds unlabelled."""
    if shape is None or shape.adapt is None:
        return table
    columns = list(dict.fromkeys([*table.columns, *shape.adds]))
    result = DataTable(table.name, columns, notes=list(table.notes), delimiter=table.delimiter)
    first_unlabelled = None
    for row in table.rows:
        made = shape.adapt(row)
        if made is None:
            first_unlabelled = first_unlabelled or row.where
        else:
            result.rows.append((row.where, row.cells | made))
    if first_unlabelled and not len(result.rows):
        raise InputError("No row has a label. Name a split that has them, such as validation.", first_unlabelled)
    if first_unlabelled:
        count = len(table.rows) - len(result.rows)
        result.notes.append(f"{first_unlabelled}: rows with no agreed label were skipped ({count:,} in all).")
    return result


def own_text_form(file: DataFile) -> TextForm | None:
    head = file.plain_text_head
    forms = [shape.text_form for shape in SHAPES.built_in.values() if shape.text_form]
    return next((form for form in forms if head and form.recognises(head)), None)
