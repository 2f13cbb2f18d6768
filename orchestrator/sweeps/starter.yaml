# `orchestrator plan sweep.yaml` checks this file and estimates it. `orchestrator run sweep.yaml` runs it.
name: starter
seed: 1

accounts:
  this-machine:                # a tiny model on the CPU: no key, one download, and poor answers
    provider: local
    models: {smollm2-135m: HuggingFaceTB/SmolLM2-135M-Instruct}
  # openai:                    # to use it, take out these signs and add the model to `models` below
  #   provider: openai
  #   key_env: OPENAI_API_KEY  # the variable's name; export the key, or put it in a .env file here
  #   limits: {rpm: 500, tpm: 200000}
  #   models: [gpt-4.1-mini]

models: [smollm2-135m]

datasets:
  - {source: kinship, k: [2, 3], variations: 1}

strategies: [direct]           # also cot and pot, which need more tokens
params: {temperature: 0, max_tokens: 32}
metrics: [rouge2]              # without this line, two embedding models are downloaded as well
