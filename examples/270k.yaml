# 4 models x 3 strategies x 9 values of k x 500 samples x 5 repeats = 270,000 jobs, 90,000 of them programs.
# Point the account at your own server and models, and look at `orchestrator plan` and `run --pilot 2` first.
name: 270k
seed: 1
accounts:
  server:
    provider: vllm
    base_url: http://127.0.0.1:8000/v1
    limits: {concurrency: 512}
    models: [model-a, model-b, model-c, model-d]
models: [model-a, model-b, model-c, model-d]
datasets:
  - {source: kinship-generated, k: [2, 3, 4, 5, 6, 7, 8, 9, 10], limit: 500}
strategies: [direct, cot, pot]
repeats: 5
params: {temperature: 0.7, max_tokens: 1024}
