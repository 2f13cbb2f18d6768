# docker compose run --rm orchestrator enqueue sweep.yaml
name: first
seed: 1
accounts:
  openai:
    provider: openai
    key_env: OPENAI_API_KEY  # the key itself goes in ../keys.env
    limits: {rpm: 500, tpm: 200000}
    models: [gpt-4.1-mini]
models: [gpt-4.1-mini]
datasets:
  - {source: kinship, k: [2, 3], variations: 1}
strategies: [direct, pot]
params: {temperature: 0, max_tokens: 512}
