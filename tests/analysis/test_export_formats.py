import io
import json
import subprocess
import sys

import jsonschema
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from orchestrator.analysis.results import Results
from orchestrator.cli.main import app
from orchestrator.errors import InputError
from orchestrator.exchange.exports import parquet
from orchestrator.exchange.exports.every_eval import SCHEMA_VERSION
from orchestrator.model.kind import Target
from orchestrator.scoring.judge import Scorer
from orchestrator.store.enqueue import enqueue
from orchestrator.sweeps.loading import load_sweep
from tests.analysis.sweeps import store, untidy_jobs
from tests.support import missing


@pytest.fixture
def run(services, database_url, monkeypatch):
    monkeypatch.setenv("INFERSWEEP_DATABASE_URL", database_url)
    monkeypatch.setenv("INFERSWEEP_REDIS_URL", services.redis_url)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_parquet_holds_the_rows_of_json_lines(db, run, tmp_path, monkeypatch):
    store(db, untidy_jobs())
    monkeypatch.setattr(parquet, "_GROUP_ROWS", 50)
    run("export", "trial", "--all", "-o", tmp_path / "rows.parquet")
    file = pq.ParquetFile(tmp_path / "rows.parquet")
    assert file.num_row_groups > 1
    rows = [
        row | {"params": json.loads(row["params"]), "facets": dict(row["facets"])} for row in file.read().to_pylist()
    ]
    assert rows == lines(run("export", "trial", "--all"))
    assert pq.ParquetFile(io.BytesIO(b"".join(parquet.parquet_pieces([])))).schema_arrow == file.schema_arrow


def test_every_eval_ever_records_hold_the_results_and_say_that_they_are_partial(db, run, tmp_path):
    store(db, untidy_jobs())
    scores = {
        (record["model_info"]["name"], result["evaluation_name"]): result["score_details"]["score"]
        for record in lines(run("export", "trial", "--format", "eee"))
        if "PARTIAL" in record["source_metadata"]["additional_details"]["cautions"]
        for result in record["evaluation_results"]
        if "k=" not in result["evaluation_name"]
    }
    overall = [cell for cell in Results(db, "trial").accuracy() if cell.all_k and cell.done]
    assert scores == pytest.approx({(cell.model, f"{cell.dataset}/{cell.strategy}"): cell.accuracy for cell in overall})
    with pytest.raises(InputError, match="holds one record"):
        run("export", "trial", "--format", "eee", "-o", tmp_path / "all.json")


@pytest.mark.parametrize("form", ["eee", "jsonl", "csv"])
def test_an_export_leaves_out_a_key_that_was_sent_as_a_parameter(db, run, form):
    store(db, untidy_jobs())
    db.execute("update setups set params = %s", [json.dumps({"temperature": 0, "api_key": "for-the-gateway"})])
    printed = run("export", "trial", "--format", form).stdout
    assert "temperature" in printed and "for-the-gateway" not in printed


@pytest.mark.slow
def test_every_eval_ever_records_fit_the_schema_that_its_package_carries(db, run, tmp_path):
    # Only its schema is read. Its code needs a newer Python than our oldest, so it is no dependency.
    options = ["--no-deps", "--no-compile", "--ignore-requires-python", "--target", tmp_path / "site"]
    command = [sys.executable, "-m", "pip", "install", *options, f"every-eval-ever=={SCHEMA_VERSION}"]
    if subprocess.run(command, capture_output=True).returncode:
        missing("pip cannot fetch every-eval-ever")
    schema = json.loads((tmp_path / "site/every_eval_ever/schemas/eval.schema.json").read_bytes())
    store(db, untidy_jobs())
    for _ in range(2):
        written = run("export", "trial", "--format", "eee", "--relationship", "third_party", "-o", tmp_path).stdout
    files = list(tmp_path.glob("data/*/*/*/*.json"))
    assert len(files) == len(written.splitlines()) > 1
    for file in files:
        record = json.loads(file.read_bytes())
        jsonschema.validate(record, schema)
        assert record["schema_version"] == schema["version"]


@pytest.mark.parametrize("source", ["kinship-generated", "spatial"])
def test_training_rows_end_in_a_reply_that_scores_as_right(db, run, tmp_path, source):
    options = ["dataset", "sample", source, "--k", "2-4", "--limit", "3", "--format"]
    samples = lines(run(*options, "jsonl", "--set", "split=train"))
    rows = []
    for strategy in ("direct", "cot"):
        found = lines(run(*options, "training", "--strategy", strategy))
        for row, sample in zip(found, samples, strict=True):
            asked, reply = (message["content"] for message in row["messages"])
            assert sample["story"] in asked
            assert (row["label"], row["proof"]) == (sample["expected"], sample["proof"])
            target = Target(sample["kind"], sample["expected"], sample["given"])
            assert Scorer({}).reply(target, reply, truncated=False, refused=False).outcome == "exact"
        rows += found
    (tmp_path / "s.yaml").write_text(
        "accounts: {a: {provider: openai, base_url: 'http://127.0.0.1:9/v1', models: [m, n]}}\nmodels: [m, n]\n"
        f"datasets: [{{source: {source}, k: 2-4, limit: 3, split: train}}]\nstrategies: [direct, cot, pot]"
    )
    enqueue(db, load_sweep(tmp_path / "s.yaml", None))
    exported = run("export", "s", "--format", "training")
    assert sorted(map(json.dumps, lines(exported))) == sorted(map(json.dumps, rows))
    assert "Left out 9 " in exported.stderr
