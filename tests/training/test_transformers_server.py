"""Checkpoints that we do not convert, through the real Transformers server."""

import json

import pytest

pytestmark = pytest.mark.training

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def ask(rig):
    rig.environment |= {"INFERSWEEP_LOCAL_CONTEXT": "256"}

    def run(model, questions, name="s", account=None, expect=0, **fields):
        rows = [{"id": str(number), "question": text, "answer": "Paris"} for number, text in enumerate(questions)]
        (rig.folder / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
        accounts = {"here": {"provider": "local", "models": {"m": model}} | (account or {})}
        done = rig.command("run", rig.sweep(name=name, accounts=accounts, metrics=[], **fields), expect=expect)
        return done if expect == 2 else sorted(rig.exported(name), key=lambda row: row["sample_id"])

    yield run
    rig.command("down")


def test_an_adapter_answers_as_it_does_in_peft_and_samples_when_told_to(rig, ask):
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    model = get_peft_model(
        AutoModelForCausalLM.from_pretrained(MODEL), LoraConfig(init_lora_weights=False, lora_alpha=48)
    )
    model.save_pretrained(rig.folder / "lora")
    params = {"max_tokens": 12, "temperature": 0}
    [row] = ask("./lora", ["What is the capital of France?"], strategies=["free"], params=params)

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    chat = [{"role": "user", "content": row["prompt"]}]
    inputs = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")

    def own_reply():
        tokens = model.generate(**inputs, max_new_tokens=12, do_sample=False)
        return tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    assert row["response"].strip() == own_reply().strip()
    with model.disable_adapter():
        assert row["response"].strip() != own_reply().strip()
    assert str(rig.folder) not in row["served_model"]

    params = {"max_tokens": 12, "temperature": 2, "top_k": 40}
    sampled = ask("./lora", ["What is the capital of France?"], "hot", strategies=["free"], params=params, repeats=3)
    assert len({row["response"] for row in sampled}) > 1


def test_a_base_model_of_another_architecture_is_held_to_its_context(rig, ask):
    questions = ["What is the capital of France?", "What is the capital of " + "lovely " * 300 + "France?"]
    strategy = {"name": "bare", "like": "free", "template": "{{ question }} Paris and Rome and Paris and Rome and"}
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
