# `orchestrator plan sweep.yaml` checks this file and estimates it. `orchestrator run sweep.yaml` runs it.
name: starter
seed: 1

accounts:
  this-machine:                # a tiny model on the CPU: no key, one download, and poor answers
    provider: local
    models: {smollm2-135m: HuggingFaceTB/SmolLM2-135M-Instruct}
  # openai:                    # to use it, uncomment these lines and add `mine` to `models` below
  #   provider: openai
  #   key_env: OPENAI_API_KEY  # the variable's name; export the key, or put it in a .env file here
  #   limits: {rpm: 500, tpm: 200000}
  #   models: {mine: MODEL_ID} # replace MODEL_ID with one of the provider's models

models:
  - {name: smollm2-135m, params: {temperature: 0, max_tokens: 32}}

datasets:
  - {source: kinship, k: [2, 3], variations: 1}

strategies: [direct]           # also cot and pot, for which the tiny model needs more tokens
params: {max_tokens: auto}     # for any other model: as much room as its replies need
metrics: [rouge2]              # without this line, two embedding models are downloaded as well
