"""Short ways to open a source and read its samples."""

import io
import json

import openpyxl

from orchestrator.datasets.sources import open_datasets
from orchestrator.datasets.templates.model import Context
from orchestrator.model.kind import Target
from orchestrator.model.options import Selection
from orchestrator.scoring.judge import Scorer
from orchestrator.store.datasets import StoredSources

NEPHEW = {
    "id": "nephew",
    "title": "A day out",
    "k": 2,
    "text": "{male_name1} took his sister {female_name1} and her son {male_name2} to the {place}.",
    "facts": [["{male_name1}", "sister", "{female_name1}"], ["{female_name1}", "son", "{male_name2}"]],
    "questions": [
        {"text": "How is {male_name2} related to {male_name1}?", "truth": "{male_name2} is {male_name1}'s nephew"}
    ],
}


def context(**changes):
    return Context.model_validate(NEPHEW | changes)


def opened(source, *, seed=0, db=None, base_dir=None, **options):
    folder = base_dir or getattr(source, "parent", None)
    selection = Selection(source=str(source), **options)
    return open_datasets(selection, base_dir=folder, seed=seed, stored=db and StoredSources(lambda: db))


def streamed(datasets):
    """Every sample, having checked that each data set gives as many as it promised, under distinct ids."""
    found = []
    for dataset in datasets:
        by_k = {k: list(dataset.samples(k)) for k in dataset.counts}
        assert {k: len(each) for k, each in by_k.items()} == dataset.counts
        assert len({sample.sample_id for each in by_k.values() for sample in each}) == sum(dataset.counts.values())
        found += [sample for each in by_k.values() for sample in each]
    return found


def samples(source, **options):
    return streamed(opened(source, **options))


def by_id(source, **options):
    return {sample.sample_id: sample for sample in samples(source, **options)}


def saved(path, content):
    """Text and bytes as they are; a list as JSON Lines."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def is_right(sample, reply):
    return Scorer().reply(Target(sample.kind, sample.expected, sample.given), reply).correct


def right_option(sample):
    return sample.given["options"][sample.given["keys"].index(sample.expected)]
