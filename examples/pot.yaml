# Program of Thought: the model writes a Python program, and the sandbox runs it. Needs Docker or bubblewrap.
name: pot
seed: 1
accounts:
  this-machine:
    provider: local
    models: {smollm2-360m: HuggingFaceTB/SmolLM2-360M-Instruct}
models: [smollm2-360m]
datasets:
  - {source: sums.jsonl}
strategies: [direct, pot]
params: {temperature: 0, max_tokens: 192}
program_timeout_s: 10
