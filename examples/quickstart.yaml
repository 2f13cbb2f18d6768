# Two tiny models on the CPU, with no key. They answer poorly: this shows the machinery, not good scores.
name: quickstart
seed: 1
accounts:
  this-machine:
    provider: local
    models:
      smollm2-135m: HuggingFaceTB/SmolLM2-135M-Instruct
      smollm2-360m: HuggingFaceTB/SmolLM2-360M-Instruct
models: [smollm2-135m, smollm2-360m]
datasets:
  - {source: kinship, k: [2, 3, 4, 5, 6], variations: 1}
strategies: [direct]
params: {temperature: 0, max_tokens: 32}
metrics: [sbert, rouge2]       # the third, sts_roberta, is a download of 500 MB
