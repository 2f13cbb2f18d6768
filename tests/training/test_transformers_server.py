"""Checkpoints that we do not convert, through the real Transformers server."""

import json

import pytest

pytestmark = pytest.mark.training

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def ask(rig):
    rig.environment |= {"INFERSWEEP_LOCAL_CONTEXT": "256"}

    def run(model, questions, account=None, expect=0, **fields):
        rows = [{"id": str(number), "question": text, "answer": "Paris"} for number, text in enumerate(questions)]
        (rig.folder / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
        accounts = {"here": {"provider": "local", "models": {"m": model}} | (account or {})}
        rig.command("run", rig.sweep(accounts=accounts, metrics=[], **fields), expect=expect)
        return sorted(rig.exported("s", "--all"), key=lambda row: row["sample_id"])

    yield run
    rig.command("down")


def test_an_adapter_says_what_it_was_taught_and_samples_when_told_to(rig, ask):
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    question, taught = "What is the capital of France?", "Zebra town."
    chat = [{"role": "user", "content": question}, {"role": "assistant", "content": taught}]
    tokens = AutoTokenizer.from_pretrained(MODEL).apply_chat_template(chat, return_tensors="pt")["input_ids"]
    base = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    model = get_peft_model(base, LoraConfig(target_modules="all-linear"))
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    for _ in range(25):
        model(input_ids=tokens, labels=tokens).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(rig.folder / "lora")

    bare = {"name": "bare", "prompt": "{{ question }}"}
    cold = bare | {"params": {"temperature": 0}}
    hot = bare | {"name": "hot", "params": {"temperature": 9, "top_k": 40}, "repeats": 3}
    rows = ask("./lora", [question], strategies=[cold, hot], params={"max_tokens": 8})
    assert [row["response"] for row in rows if row["strategy"] == "bare"] == [taught]
    assert len({row["response"] for row in rows if row["strategy"] == "hot"}) > 1
    assert {row["served_model"] for row in rows} == {"lora"}


def test_a_base_model_of_another_architecture_is_held_to_its_context(rig, ask):
    questions = ["What is the capital of France?", "What is the capital of " + "lovely " * 300 + "France?"]
    strategy = {"name": "bare", "like": "free", "prompt": "{{ question }} Paris and Rome and Paris and Rome and"}
    short, long = ask(
        "distilbert/distilgpt2",
        questions,
        account={"api": "completions"},
        strategies=[strategy],
        params={"max_tokens": "auto", "temperature": 0},
        expect=1,
    )
    assert (short["outcome"], short["input_tokens"] + short["output_tokens"]) == ("truncated", 256)
    assert long["response"] is None and "takes at most 256" in long["error"]
