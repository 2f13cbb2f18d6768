import csv
import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.analysis.jobs import stream_jobs
from orchestrator.errors import InputError
from tests.engine.offline_replies import answer
from tests.sharing.editing import as_lines, rows_of
from tests.support import ROOT, missing, shared_file

LOGS = Path(__file__).with_name("logs")
ROWS = [
    {"question": "What is 2 + 2?", "answer": "4", "model": "big", "response": "It is\n4.", "correct": "false"},
    {"question": "What is 2 + 2?", "answer": "4", "model": "small", "response": "5", "correct": "false"},
    {"question": "What is 3 + 3?", "answer": "6", "model": "big", "response": "6", "correct": "true"},
    {"question": "What is 3 + 3?", "answer": "6", "model": "small", "response": "#N/A", "correct": ""},
]


def saved(rig, rows, name="replies.jsonl"):
    (rig.folder / name).write_bytes(as_lines(rows))
    return name


def jobs(rig, name, *fields):
    return [tuple(row[field] for field in fields) for row in stream_jobs(rig.db, name, everything=True)]


def test_rows_are_scored_with_their_verdict_kept_beside_ours(rig, run):
    with (rig.folder / "sheet.csv").open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(ROWS[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(ROWS)
    for file, name in ((saved(rig, ROWS), "replies"), ("sheet.csv", "sheet")):
        assert "1 are right only by our scorer and 0 only by theirs" in run("import", file).stderr
        assert jobs(rig, name, "model", "response", "outcome", "their_correct", "imported_from", "cost_usd") == [
            ("big", "It is\n4.", "exact", False, file, 0),
            ("small", "5", "wrong", False, file, 0),
            ("big", "6", "exact", True, file, 0),
            ("small", "#N/A", "no_answer", None, file, 0),
        ]
    (difference,) = [row for row in json.loads(run("compare", "sheet", "--json").stdout)["differences"] if row["all_k"]]
    assert (difference["samples"], difference["difference"]) == (2, 1)
    run("bundle", "sheet")
    run("verify", "sheet.zip")
    assert rig.provider.count() == 0


def test_a_failed_call_is_not_a_wrong_answer_and_other_parameters_are_not_a_repeat(rig, run):
    first = ROWS[0]
    rows = [first, first | {"response": None}, first | {"response": "", "error": "HTTP 500"}, first | {"response": ""}]
    rows += [first | {"finish_reason": "length", "response": "Let me"}, first | {"params": {"temperature": 1}}]
    rows += [{name: value for name, value in first.items() if name != "response"} | {"params": {"temperature": "1e0"}}]
    run("import", saved(rig, rows))
    assert jobs(rig, "replies", "strategy", "repeat", "state", "outcome") == [
        ("direct", 0, "done", "exact"),
        ("direct", 1, "failed", None),
        ("direct", 2, "failed", None),
        ("direct", 3, "done", "no_answer"),
        ("direct", 4, "done", "truncated"),
        ("direct (2)", 0, "done", "exact"),
        ("direct (2)", 1, "failed", None),
    ]


def test_usage_is_read_as_spreadsheets_write_it(rig, run):
    usages = [("1,200", "812,5", "0,002"), ("1.000", "812.345", "1e-05"), ("12.0", "1,500.5", "$0.25"), ("NA", "", "")]
    columns = ("input_tokens", "latency_ms", "cost_usd")
    run("import", saved(rig, [ROWS[0] | dict(zip(columns, usage, strict=True)) for usage in usages]))
    assert jobs(rig, "replies", "input_tokens", "latency_ms", "first_cost_usd") == [
        (1200, 812.5, 0.002),
        (1000, 812.345, 0.00001),
        (12, 1500.5, 0.25),
        (None, None, None),
    ]


def test_a_bad_row_is_named_and_nothing_is_stored(rig, run):
    for change, cause in [
        ({"model": ""}, "has no model"),
        ({"answer": ""}, "answer"),
        ({"correct": "perhaps"}, "true or false"),
        ({"input_tokens": -1}, "from 0 up"),
        ({"latency_ms": "1,500"}, "reads one way"),
        ({"style": "haiku"}, "`style`"),
    ]:
        with pytest.raises(InputError, match=f"replies.jsonl:5: .*{cause}"):
            run("import", saved(rig, [*ROWS, ROWS[0] | change]))
    with pytest.raises(InputError, match="response"):
        run("import", saved(rig, [{"question": "Who?", "answer": "Ann", "model": "m"}]))
    with pytest.raises(InputError, match="would count twice"):
        run("import", saved(rig, ROWS), saved(rig, ROWS, "copy.jsonl"))
    assert rig.query("select from sweeps") == []


@pytest.mark.parametrize("strategy", ["cot", pytest.param("pot", marks=pytest.mark.slow)])
def test_requests_go_out_their_replies_come_in_and_the_export_imports_again(rig, run, strategy):
    datasets = [{"source": "kinship-generated", "k": [2, 3], "limit": 2}]
    rig.enqueue(rig.sweep(datasets=datasets, strategies=["direct", strategy]))
    run("export", "s", "--requests", "-o", "requests.jsonl")
    requests = rows_of((rig.folder / "requests.jsonl").read_text())
    labels = [row["expected"] for row in stream_jobs(rig.db, "s", everything=True)]
    programs = ["Python" in json.dumps(request) for request in requests]
    texts = [f"```python\nanswer = {labels[0]!r}\n```" if is_program else labels[0] for is_program in programs]
    output = saved(rig, map(answer, requests, texts), "out.jsonl")
    with pytest.raises(InputError, match="--into"):
        run("import", output)
    assert "8 jobs answered, 0 still unanswered" in run("import", output, "--into", "s").stdout
    again = json.loads(run("import", output, "--into", "s", "--json").stdout)
    assert (again["stored"], again["already_answered"]) == (0, 8)
    assert jobs(rig, "s", "correct") == [(label == labels[0],) for label in labels]

    run("export", "s", "-o", "rows.csv")
    run("import", "rows.csv")
    same = ("dataset", "sample_id", "k", "model", "strategy", "style", "response", "outcome", "program_result")
    assert sorted(jobs(rig, "rows", *same)) == sorted(jobs(rig, "s", *same))
    assert rig.provider.count() == 0


def test_lm_evals_samples_of_replies_and_of_likelihoods(rig, run):
    assert "first filter, last-word" in run("import", *LOGS.glob("lm-eval/small/samples_*")).stderr
    assert jobs(rig, "kin", "model", "sample_id", "k", "outcome", "their_correct") == [
        ("small", "k2-1", 2, "exact", True),
        ("small", "k2-2", 2, "exact", True),
        ("small", "k2-3", 2, "exact", True),
        ("small", "k3-1", 3, "exact", False),
        ("small", "k3-2", 3, "wrong", False),
        ("small", "k3-3", 3, "no_answer", False),
    ]

    (weighed,) = LOGS.glob("lm-eval/dummy/samples_*")
    rows = rows_of(weighed.read_text())
    rows[0]["resps"][int(rows[0]["target"])][0][0], rows[0]["acc"] = "0", 1.0  # by chance, the dummy gets none right
    rows[0]["arguments"] = dict(reversed(rows[0]["arguments"].items()))
    run("import", saved(rig, rows, weighed.name), "--model", "dummy")
    assert jobs(rig, "kin_choice", "correct", "their_correct") == [(True, True)] + [(False, False)] * 5

    rows[2]["resps"] = []
    with pytest.raises(InputError, match=r"jsonl:3: This row is not as lm-eval"):
        run("import", saved(rig, rows, weighed.name), "--name", "broken")


def test_a_source_lends_its_proofs_to_the_questions_that_it_has(rig, run):
    (log,) = LOGS.glob("lm-eval/small/samples_*")
    selection = "{source: kinship-generated, k: [2, 3], limit: 3}"
    run("import", log, "--dataset", selection)
    assert jobs(rig, "kin", "dataset", "verdict") == [("kinship-generated", "proved")] * 6
    with pytest.raises(InputError, match=r"jsonl:1: No sample of kinship-generated"):
        run("import", log, "--dataset", selection, "--seed", "1", "--name", "other")


def doubtful(name):
    return shared_file(f"cases/doubtful/{name}")


@pytest.mark.parametrize(
    ("name", "label"), [("replies-own-answer.csv", "ground_truth"), ("replies-own-answer.jsonl", "gold")]
)
def test_a_models_own_answer_is_never_the_label(rig, run, name, label):
    with pytest.raises(InputError, match=f"`columns: {{answer: {label}}}`"):
        run("import", doubtful(name))
    run("import", doubtful(name), "--set", f"columns={{answer: {label}}}", "--name", "s")
    assert jobs(rig, "s", "expected", "correct") == [("42", False), ("8", False)]


def test_a_row_with_an_error_is_a_failed_job_whatever_text_it_has(rig, run):
    run("import", doubtful("replies-error-text.csv"), "--name", "s")
    assert jobs(rig, "s", "state", "correct") == [("failed", None), ("failed", None), ("done", True)]
    errors = [{"message": "Overloaded"}, True, False, "false", 0, "", "None", {}]
    run("import", saved(rig, [ROWS[0] | {"error": error} for error in errors]))
    assert jobs(rig, "replies", "state") == [("failed",)] * 2 + [("done",)] * 6


def test_a_point_groups_digits_in_a_file_with_decimal_commas(rig, run):
    run("import", doubtful("replies-points.csv"), "--name", "s")
    assert jobs(rig, "s", "latency_ms", "correct") == [(1200, True), (950, True)]
    (rig.folder / "open.csv").write_text("question;answer;model;response;latency_ms\nQ?;1;m;1;1.200\n")
    with pytest.raises(InputError, match="reads one way"):
        run("import", "open.csv")
    run("import", "open.csv", "--set", "decimal=comma")
    assert jobs(rig, "open", "latency_ms") == [(1200,)]


@pytest.mark.parametrize(
    ("first", "second", "strategies"),
    [
        ({"effort": "low"}, {"effort": "max"}, 2),
        ({"quant": 4}, {}, 2),
        ({"params": {"max_tokens": 10}}, {"params": {"max_tokens": 900}}, 2),
        ({"prompt": "Be brief."}, {"prompt": "Think hard."}, 2),
        ({"score": 0, "trial": 1}, {"score": 1, "trial": 2}, 1),
    ],
)
@pytest.mark.parametrize("files", [1, 2])
def test_any_column_that_tells_runs_apart_keeps_them_apart(rig, run, first, second, strategies, files):
    runs = [
        [ROWS[n] | settings | {"at": f"{n}.{turn}"} for n in (0, 2)] for turn, settings in enumerate((first, second))
    ]
    names = [saved(rig, rows, f"{n}.jsonl") for n, rows in enumerate(runs if files == 2 else [runs[0] + runs[1]])]
    run("import", *names, "--name", "s")
    assert len(set(jobs(rig, "s", "strategy"))) == strategies


def test_replies_to_options_in_an_unknown_order_are_refused(rig, run):
    row = {"question": "A metal?", "correct_answer": "tin", "model": "m", "response": "A"}
    for wrong in ({"incorrect_answers": ["oak", "silk"]}, {"options": ["oak", "silk"]}):
        with pytest.raises(InputError, match="in which order the model saw the options"):
            run("import", saved(rig, [row | wrong]))


def test_lm_eval_tasks_without_one_label_are_refused(rig, run):
    with pytest.raises(InputError, match="has no label"):
        run("import", doubtful("samples_nolabel.jsonl"), "--model", "m")
    (weighed,) = LOGS.glob("lm-eval/dummy/samples_*")
    row = rows_of(weighed.read_text())[0]
    options = [request["arg_1"].strip() for request in row["arguments"].values()]
    targets = {"choices": options, "labels": [1, 1] + [0] * (len(options) - 2)}
    for change, cause in [
        ({"target": "0", "doc": row["doc"] | {"mc2_targets": targets}}, "several right options"),
        ({"target": "[0, 1]"}, "several right options"),
        ({"acc": 0.37}, "no label"),
        ({"metrics": ["pass@1"]}, "runs tests"),
    ]:
        with pytest.raises(InputError, match=cause):
            run("import", saved(rig, [row | change], weighed.name), "--model", "m")


def test_lm_evals_runs_are_told_apart_by_the_results_beside_them(rig, run):
    (log,) = LOGS.glob("lm-eval/small/samples_*")
    names = []
    for day, arguments in enumerate(["dtype=float16,batch_size=1", "dtype=float16,batch_size=8", "dtype=int4"], 1):
        time = f"2026-01-0{day}T00-00-00.0"
        saved(rig, [{"model_name": "small", "config": {"model_args": arguments}}], f"results_{time}.json")
        names.append(saved(rig, [row | {"day": day} for row in rows_of(log.read_text())], f"samples_kin_{time}.jsonl"))
    assert "dtype differs" in run("import", *names).stderr
    assert set(jobs(rig, "kin", "strategy", "repeat")) == {("direct", 0), ("direct", 1), ("direct (2)", 0)}


def test_an_inspect_log_asks_for_its_reader(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai.log", None)
    for log in LOGS.glob("inspect/*"):
        with pytest.raises(InputError, match=r"infersweep\[inspect\]"):
            run("import", log)


@pytest.mark.slow
def test_inspects_logs_through_its_own_reader(rig):
    if not importlib.util.find_spec("inspect_ai"):
        site = rig.folder / "site"
        command = [sys.executable, "-m", "pip", "install", "--no-compile", "--target", site, "inspect-ai"]
        if subprocess.run(command, capture_output=True).returncode:
            missing("pip cannot fetch inspect-ai")
        rig.callback(shutil.rmtree, site)
        rig.environment["PYTHONPATH"] = str(site)
    rig.environment["XDG_DATA_HOME"] = str(rig.folder)
    rig.command("import", *sorted(LOGS.glob("inspect/*")), "--name", "s", "--model", "small")
    verdicts = [("exact", True)] * 3 + [("exact", False), ("wrong", False), (None, None)]
    assert jobs(rig, "s", "dataset", "repeat", "outcome", "their_correct") == [
        *(("kin", repeat, *verdict) for verdict in verdicts for repeat in (0, 1)),
        *[("kin_choice", 0, "exact", True)] * 3,
    ]
    (error,) = {error for (error,) in jobs(rig, "s", "error") if error}
    assert error.startswith("BadRequestError('Error code: 400 - Not this one.")

    log = json.loads(next(LOGS.glob("inspect/*.json")).read_text())
    usage = {"input_tokens": 5, "output_tokens": 1, "input_tokens_cache_read": 90, "input_tokens_cache_write": 7}
    for sample in log["samples"]:
        sample["output"]["usage"] = usage | {"total_tokens": 103}
    changes = [
        {"effort": "low"},
        {"effort": "low", "max_connections": 2},
        {"effort": "max"},
        {"effort": "low", "max_tokens": 9},
    ]
    for number, change in enumerate(changes):
        changed = log | {"plan": log["plan"] | {"config": log["plan"]["config"] | change}}
        (rig.folder / f"{number}.json").write_text(json.dumps(changed))
    assert "effort differs" in rig.command("import", *(f"{n}.json" for n in range(4)), "--name", "efforts").stderr
    rows = jobs(rig, "efforts", "strategy", "repeat", "input_tokens")
    assert set(rows) == {("direct", 0, 102), ("direct", 1, 102), ("direct (2)", 0, 102), ("direct (3)", 0, 102)}


def test_the_recorded_replies_to_clutrr_give_the_figures_in_the_manual(rig, run):
    stories = shared_file("data/clutrr/data_089907f8")
    run("import", shared_file("data/recorded/clutrr-replies.jsonl"), "--dataset", stories, "--name", "s")
    overall = rig.query("select * from accuracy where all_k")
    proved = rig.query("select * from accuracy_by_verdict where all_k and verdict = 'proved'")
    assert ({row["done"] for row in overall}, {row["done"] for row in proved}) == ({521}, {338})
    manual = (ROOT / "docs/reports.md").read_text()
    for row in overall:
        (part,) = [each for each in proved if (each["model"], each["strategy"]) == (row["model"], row["strategy"])]
        figures = [
            f"{each['accuracy']:.1%} ({100 * each['ci_low']:.1f}–{100 * each['ci_high']:.1f})" for each in (row, part)
        ]
        assert f"| `{row['model']}` | `{row['strategy']}` | {' | '.join(figures)} |" in manual
