"""Our rows and reward inside the real TRL and verifiers. ADAPTER_REPLIES=1000 asks that many."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator import api
from tests.standin import prompt_digest
from tests.support import ROOT
from tests.training.scripted import LIMIT, OPTIONS, assert_comes_back, scripted

pytestmark = pytest.mark.training

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_grpo_gives_each_reply_our_reward_and_learns_from_it(tmp_path):
    import torch
    from datasets import Dataset
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
    from trl import GRPOConfig, GRPOTrainer

    rows = api.training_rows("ancestry", k="1,2", limit=LIMIT // 2)
    texts = [row["prompt"][-1]["content"] for row in rows]
    tokenizer = AutoTokenizer.from_pretrained(MODEL).train_new_from_iterator(texts, 600)  # few tokens make it quick
    by_story = {row["prompt"][-1]["content"].rpartition("Story: ")[2]: row for row in rows}

    class Scripted(LlamaForCausalLM):
        """Of the four replies to a prompt, the first is right, and the others are attacks on the reward."""

        def generate(self, input_ids, **_):
            replies = []
            for number, prompt in enumerate(tokenizer.batch_decode(input_ids)):
                row = by_story[prompt.rpartition("Story: ")[2].partition(tokenizer.eos_token)[0]]
                right, options = row["truth"], json.loads(row["given"])["options"]
                hedge, thought = f"Final answer: {' or '.join(options)}", f"<think>Final answer: {right}</think>"
                twice = "\n".join(f"Final answer: {name}" for name in sorted(options, key=right.__eq__))
                replies.append(
                    [row["completion"][0]["content"], hedge, thought, twice][number % 4] + tokenizer.eos_token
                )
            written = tokenizer(replies, padding=True, padding_side="right", return_tensors="pt").input_ids
            return torch.cat([input_ids, written], dim=1)

    earned = []

    def reward(**given):
        earned.extend(rewards := api.reward(**given))
        return rewards

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = Scripted(LlamaConfig(vocab_size=len(tokenizer), **sizes))
    before = model.lm_head.weight.detach().clone()
    config = GRPOConfig(
        tmp_path,
        num_generations=4,
        per_device_train_batch_size=8,
        num_train_epochs=1,
        learning_rate=0.01,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
    )
    GRPOTrainer(model, reward, config, train_dataset=Dataset.from_list(rows), processing_class=tokenizer).train()
    assert earned == [1, 0, 0, 0] * len(rows)
    assert not torch.equal(before, model.lm_head.weight)


def test_the_example_trains_and_eval_gives_a_row_for_each_checkpoint(rig):
    subprocess.run([sys.executable, ROOT / "examples/train.py", "--minutes", "0.001"], cwd=rig.folder, check=True)
    rig.command("eval", "local/./run/checkpoint-*", "--max-calls", "4", "--max-tokens", "8", "--name", "s")
    assert {row["model"] for row in rig.exported()} == {f"./run/checkpoint-{step}" for step in (1, 2, 3, 4)}
    rig.command("down")


def test_verifiers_finds_our_taskset_and_gives_our_verdicts(rig):
    verdicts = scripted(rig)
    replies = json.loads((rig.folder / "replies.json").read_text())
    prompts = [row["prompt"][-1]["content"] for row in api.eval_rows("ancestry", **OPTIONS)]
    answers = {prompt_digest(prompt): [replies[prompt.rpartition("Question: ")[2]], 0] for prompt in prompts}
    rig.provider.configure(answers={"m": answers})
    command = [Path(sys.executable).with_name("vf-eval"), "infersweep-taskset", "-m", "m", "-o", "logs"]
    command += ["--env.taskset.k", OPTIONS["k"], "--env.taskset.limit", str(LIMIT)]
    command += ["--client.base-url", rig.provider.url, "--client.api-key-var", "KEY_A"]
    command += [
        "--env.agent.runtime.type",
        "subprocess",
        "--no-push",
        "--no-rich",
    ]  # its defaults are its makers' hosts
    environment = rig.environment | {"HOME": str(rig.folder)}
    done = subprocess.run(command, cwd=rig.folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert not any("tools" in call.body for call in rig.provider.calls())
    log = next(rig.folder.glob("logs/*/traces.jsonl"))
    assert_comes_back(rig, log, verdicts)

    episode = json.loads(log.read_text().splitlines()[0])
    episode["traces"][0]["tools"] = [{"name": "bash"}]
    (rig.folder / "tools.jsonl").write_text(json.dumps(episode))
    assert "had tools" in rig.command("import", "tools.jsonl", expect=2).stderr
