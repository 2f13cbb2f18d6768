"""Teach SmolLM2-135M to trace ancestry, each step at the depth that it can just manage. See docs/training.md."""

import argparse
import time
from itertools import count

import torch
from datasets import IterableDataset
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback
from trl import SFTConfig, SFTTrainer

from orchestrator import api

BATCH, PROBE_EVERY, PROBES, CHECKPOINTS = 6, 40, 12, 4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--minutes", type=float, default=32)
parser.add_argument("--output", default="run")
args = parser.parse_args()

tokenizer = AutoTokenizer.from_pretrained(args.model)
cpu = torch.cpu.get_capabilities()
# A CPU that has to emulate bfloat16 trains about nine times slower in it.
has_bfloat16 = torch.cuda.is_available() or cpu.get("avx512_bf16") or cpu.get("bf16")
model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.bfloat16 if has_bfloat16 else torch.float32)
model.get_input_embeddings().requires_grad_(False)  # so that names which training never shows stay like the others
curriculum = api.Curriculum(k_max=20, memory=2 * PROBES)
started = time.monotonic()


def progress():
    return (time.monotonic() - started) / (60 * args.minutes)


def stories():
    for seed in count():
        k = curriculum.next_k()
        # Two lines of twice the depth are as long as the usual four, and have twice the steps to learn from.
        shape = {"k": 2 * k, "width": 2} if seed % 3 else {"k": k}
        for row in api.training_rows("ancestry", limit=BATCH, seed=seed, **shape):
            prompt = row["prompt"]
            if seed % 9:  # the instructions never vary, and would take up to half of the time
                problem = prompt[-1]["content"].rpartition("\n\n")[2]
                prompt = [{"role": "system", "content": ""}, {"role": "user", "content": problem}]
            yield {"prompt": prompt, "completion": row["completion"]}


def probe(step):
    """Lets the model answer new stories, and tells the curriculum what it earned."""
    k = max(1, round(curriculum.horizon))
    rows = api.training_rows("ancestry", k=k, limit=PROBES, seed=-step)
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    prompts = columns.pop("prompt")
    texts = tokenizer.apply_chat_template(prompts, add_generation_prompt=True, tokenize=False)
    inputs = tokenizer(texts, padding=True, padding_side="left", return_tensors="pt").to(model.device)
    tokens = model.eval().generate(**inputs, max_new_tokens=14 * k + 20, do_sample=False, use_cache=True)
    replies = tokenizer.batch_decode(tokens[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
    rewards = api.reward(prompts, replies, **columns)
    curriculum.record(k, rewards)
    print(f"step {step}: {sum(rewards):.0f} of {PROBES} right at k = {k}", flush=True)


class Schedule(TrainerCallback):
    saved = 0

    def on_step_end(self, config, state, control, **_):
        if state.global_step % PROBE_EVERY == 0:
            probe(state.global_step)
        if progress() * CHECKPOINTS >= self.saved + 1:
            self.saved += 1
            control.should_save = True
            control.should_training_stop = self.saved == CHECKPOINTS


optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], lr=4e-4, fused=True)
rate = torch.optim.lr_scheduler.LambdaLR(
    optimizer, lambda step: max(0, min((step + 1) / 10, 1, 1.3 * (1 - progress())))
)
config = SFTConfig(
    args.output,
    max_steps=10**6,  # the clock ends it
    per_device_train_batch_size=BATCH,
    max_length=None,
    pad_to_multiple_of=16,  # on a CPU, PyTorch keeps memory for each new shape
    bf16=False,  # no mixed precision: the weights' type is used throughout
    use_cpu=not torch.cuda.is_available(),
    gradient_checkpointing=False,
    save_strategy="no",
    save_only_model=True,
    logging_steps=PROBE_EVERY,
    disable_tqdm=True,
    report_to="none",
)
rows = IterableDataset.from_generator(stories)
SFTTrainer(
    model, config, train_dataset=rows, processing_class=tokenizer, callbacks=[Schedule()], optimizers=(optimizer, rate)
).train()
