"""Our tasks inside Inspect and lm-eval, with the real packages, and their logs brought back.

ADAPTER_REPLIES=1000 asks that many. The packages are installed for the test where they are missing.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys

import pytest

from orchestrator import api
from orchestrator.exchange.adapters.lm_eval_tasks import process_results, write_tasks
from tests.datasets.helpers import opened
from tests.support import ROOT, missing
from tests.training.scripted import KS, LIMIT, OPTIONS, assert_comes_back, scripted

# Each tool's model gives the scripted reply to the prompt's question, so nothing is called.
INSPECT = """
import json, sys
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model
replies = json.load(open("replies.json"))
def reply(input, tools, tool_choice, config):
    output = ModelOutput.from_content("scripted", replies[input[-1].text.rpartition("Question: ")[2]])
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output
model = get_model("mockllm/model", custom_outputs=reply)
[log] = eval("infersweep/ancestry", task_args=json.loads(sys.argv[1]), model=model, log_dir="logs", display="none")
assert log.status == "success", log.error
"""
LM_EVAL = """
import json
from lm_eval import simple_evaluate
from lm_eval.api.model import LM
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager
replies = json.load(open("replies.json"))
def reply(prompt):
    return replies[prompt.rpartition("Question: ")[2].removesuffix("\\nAnswer:")]
class Scripted(LM):
    def generate_until(self, requests):
        return [reply(request.args[0]) for request in requests]
    def loglikelihood(self, requests):
        return [(-1.0 if request.args[1].strip() in reply(request.args[0]) else -9.0, False) for request in requests]
    def loglikelihood_rolling(self, requests):
        raise NotImplementedError
tracker = EvaluationTracker(output_path="logs")
manager = TaskManager(include_path="tasks", include_defaults=False)
results = simple_evaluate(Scripted(), tasks=["ancestry", "ancestry_choice"], task_manager=manager, bootstrap_iters=0)
samples = results.pop("samples")
tracker.general_config_tracker.log_experiment_args("scripted", "model=scripted", None, None, False)
tracker.save_results_aggregated(results=results, samples=samples)
for task, rows in samples.items():
    tracker.save_results_samples(task_name=task, samples=rows)
"""


def run_tool(rig, module, package, script, *arguments):
    site = rig.folder / "site"
    if not importlib.util.find_spec(module):
        command = [sys.executable, "-m", "pip", "install", "--no-compile", "--target", site, package]
        if subprocess.run(command, capture_output=True).returncode:
            missing(f"pip cannot fetch {package}")
        shutil.rmtree(site / "chardet", ignore_errors=True)  # ours is newer than lm-eval's tables ask for
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME"), str(rig.folder))
    rig.environment |= {"PYTHONPATH": f"{site}{os.pathsep}{ROOT}", "XDG_DATA_HOME": str(rig.folder)}
    environment = rig.environment | homes | {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=rig.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.slow
def test_inspect_finds_our_task_and_gives_our_verdicts(rig):
    verdicts = scripted(rig)
    run_tool(rig, "inspect_ai", "inspect-ai", INSPECT, json.dumps(OPTIONS))
    assert_comes_back(rig, next(rig.folder.glob("logs/*.eval")), verdicts)


@pytest.mark.slow
def test_lm_eval_runs_the_folder_in_both_forms_and_gives_our_verdicts(rig):
    verdicts = scripted(rig)
    rig.command("dataset", "lm-eval", "ancestry", rig.folder / "tasks", "--k", OPTIONS["k"], "--limit", str(LIMIT))
    run_tool(rig, "lm_eval", "lm-eval", LM_EVAL)
    assert_comes_back(rig, next(rig.folder.glob("logs/*/samples_ancestry_2*.jsonl")), verdicts)
    rig.command("import", next(rig.folder.glob("logs/*/samples_ancestry_choice_*.jsonl")), "--name", "choice")
    rows = [json.loads(line) for line in rig.command("export", "choice").stdout.splitlines()]
    assert len(rows) == len(verdicts) and {row["their_correct"] for row in rows} == {True, False}
    assert all(row["correct"] == row["their_correct"] and row["k"] in KS for row in rows)


def test_any_source_is_written_for_lm_eval_but_twins_are_refused(tmp_path):
    assert write_tasks(opened("kinship-generated", k=2, limit=1), "cot", tmp_path) == ["kinship_generated"]
    doc = json.loads((tmp_path / "kinship_generated.jsonl").read_text())
    assert [process_results(doc, [reply])["acc"] for reply in (doc["truth"], "A friend.", None)] == [1, 0, 0]
    with pytest.raises(api.InputError, match="twins"):
        write_tasks(opened("ancestry", k=2, limit=1, twins="renamed"), "free", tmp_path)
