"""Teach SmolLM2-135M to trace ancestry, each step at the depth that it can just manage. See docs/training.md."""

import argparse

import torch
from datasets import IterableDataset
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback
from trl import SFTConfig, SFTTrainer

from orchestrator import api

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=1200)
parser.add_argument("--output", default="run")
args = parser.parse_args()

BATCH, PROBE_EVERY, PROBES = 2, 50, 12
tokenizer = AutoTokenizer.from_pretrained(args.model)
model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.bfloat16)
model.get_input_embeddings().requires_grad_(False)  # names that training never shows then stay like the others
curriculum = api.Curriculum(k_min=2, k_max=16, memory=2 * PROBES)


def stories():
    for seed in range(args.steps + 1):
        k = curriculum.next_k()
        # Two lines of twice the depth are as long as the usual four, and have twice the steps to learn from.
        shape = {"k": 2 * k, "width": 2} if seed % 3 else {"k": k}
        for row in api.training_rows("ancestry", limit=BATCH, seed=seed, **shape):
            yield {"prompt": row["prompt"], "completion": row["completion"]}


class Probe(TrainerCallback):
    """Lets the model answer new stories, and tells the curriculum what it earned."""

    def on_step_end(self, config, state, control, **_):
        if state.global_step % PROBE_EVERY:
            return
        k = max(2, round(curriculum.horizon))
        rows = api.training_rows("ancestry", k=k, limit=PROBES, seed=-state.global_step)
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        prompts = columns.pop("prompt")
        texts = tokenizer.apply_chat_template(prompts, add_generation_prompt=True, tokenize=False)
        inputs = tokenizer(texts, padding=True, padding_side="left", return_tensors="pt").to(model.device)
        model.eval()
        tokens = model.generate(**inputs, max_new_tokens=14 * k + 20, do_sample=False, use_cache=True)
        replies = tokenizer.batch_decode(tokens[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        rewards = api.reward(prompts, replies, **columns)
        curriculum.record(k, rewards)
        print(f"step {state.global_step}: {sum(rewards):.0f} of {PROBES} right at k = {k}", flush=True)


config = SFTConfig(
    args.output,
    max_steps=args.steps,
    per_device_train_batch_size=BATCH,
    learning_rate=3e-4,
    warmup_steps=10,
    max_length=None,
    bf16=False,  # the weights already are
    use_cpu=not torch.cuda.is_available(),
    gradient_checkpointing=False,
    save_steps=max(1, args.steps // 4),
    save_only_model=True,
    logging_steps=PROBE_EVERY,
    report_to="none",
)
rows = IterableDataset.from_generator(stories)
SFTTrainer(model, config, train_dataset=rows, processing_class=tokenizer, callbacks=[Probe()]).train()
