# Four open models on Cloudflare Workers AI, with Hugging Face to fall back on when Cloudflare's quota is spent.
#
#   1. Put your Cloudflare account id below.
#   2. Set CLOUDFLARE_API_TOKEN and HF_TOKEN, in the environment or in .env.
#   3. orchestrator doctor examples/paper.yaml     one tiny call for each account and model
#   4. orchestrator run examples/paper.yaml
#
# Cloudflare retired three of these four models' ids on 2026-05-30, so the nearest ones stand in. They are faster or
# quantised builds, and may score differently from the originals. No id here was tried against a live account.
name: paper
seed: 1

accounts:
  cloudflare:
    provider: cloudflare
    key_env: CLOUDFLARE_API_TOKEN
    account_id: "your-account-id"
    # Text generation allows 300 requests a minute, but the API as a whole may allow only 240.
    limits: {rpm: 240, concurrency: 32}
    models:
      # For the retired @hf/mistral/mistral-7b-instruct-v0.2. It is called with no LoRA adapter.
      mistral-7b-v0.2: "@cf/mistral/mistral-7b-instruct-v0.2-lora"
      # For the retired @cf/meta/llama-3.1-8b-instruct.
      llama-3.1-8b: "@cf/meta/llama-3.1-8b-instruct-fast"
      # For the retired @cf/meta/llama-3.1-70b-instruct. Whether this one is still served is unconfirmed.
      llama-3.1-70b: "@cf/meta/llama-3.1-70b-instruct-fp8-fast"
      llama-3.3-70b: "@cf/meta/llama-3.3-70b-instruct-fp8-fast"
    # Dollars a million tokens, from an older price list. None is confirmed for the other two ids.
    prices:
      llama-3.1-70b: {input: 0.293, output: 2.253}
      llama-3.3-70b: {input: 0.293, output: 2.253}

  huggingface:
    provider: huggingface
    key_env: HF_TOKEN
    fallback: true
    # The router picks a backend for each call. Add one to an id, as in ":nscale", to keep a run on it.
    # A model that none of your enabled backends serves is set aside; that has been reported for this Mistral.
    models:
      mistral-7b-v0.2: mistralai/Mistral-7B-Instruct-v0.2
      llama-3.1-8b: meta-llama/Llama-3.1-8B-Instruct
      llama-3.1-70b: meta-llama/Llama-3.1-70B-Instruct
      llama-3.3-70b: meta-llama/Llama-3.3-70B-Instruct

models: [mistral-7b-v0.2, llama-3.1-8b, llama-3.1-70b, llama-3.3-70b]

datasets:
  - {source: kinship, k: [2, 3, 4, 5, 6], variations: 10}    # 10 stories x 10 variations = 100 samples for each k
  - {source: clutrr, k: [2, 3, 4, 5, 6, 7, 8, 9, 10]}        # every row of tasks 1.2 to 1.10

strategies: [direct]
params: {temperature: 0, max_tokens: 256}
