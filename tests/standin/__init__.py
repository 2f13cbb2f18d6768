"""A stand-in provider: a real HTTP server, in its own process, that enforces limits, injects faults and logs calls.

    with StandIn() as provider:                    # StandIn(log="light") keeps no bodies; log="off" only totals
        provider.configure("key-1", rpm=600, latency_s=0.2)
        ...                                        # call provider.url, which ends in /v1
        assert provider.count(429) == 0
        assert len({call.digest for call in provider.calls()}) == 100

A path that ends in /messages is answered as Anthropic does, one with /run/MODEL as Cloudflare does, one that ends
in /responses as OpenAI's Responses API does, /api/chat as Ollama does, and any other as OpenAI's chat completions.
`stream: true` gets a stream, with an event for each token, spread over the latency. Errors are OpenAI's.
A token is four characters. Any key is accepted.

`configure(key, **settings)` works at any time and changes only the settings that it names. Those of the key ""
serve calls without a key, and are the defaults of every other key. In the order in which they act:

    down                True: answer 503
    dead                True: answer 401
    listed              the model ids that GET /models gives. That is not logged as a call.
    retired             model ids that get a 404
    rejected_parameter  a request that holds this field gets a 400
    streams             "only": a plain request gets a 400. "ignored": every reply is plain. To refuse streams,
                        make "stream" or "stream_options" the rejected parameter.
    output_limit        a larger max_tokens gets a 400
    context             the window in tokens, at which a reply ends. At /api/chat, `num_ctx` may lower it.
      overflow          a longer prompt is refused ("refuse"), or its start is dropped in silence ("cut").
                        "together" also refuses a prompt that fits only without its max_tokens.
    quota               replies left before 429 insufficient_quota, or None. Keys that inherit it share it.
      quota_refusal     the message of a 400 with no code, in place of that 429. {id} differs from call to call.
    concurrency, rpm, tpm, rpd
                        limits over exact sliding windows, or None. A refused call does not count. tpm counts the
                        input and the reply, on arrival. Calls are counted only while the limit is set.
      up_front          True: tpm counts max_tokens in place of the reply, as OpenAI does
      per_model         True: each model has these limits to itself
      account           keys with the same account share their windows; by default each key is its own
      rate_headers      False: send no x-ratelimit-* and no retry-after
      minute_s          the length of rpm's and tpm's window, 60 unless a test is in a hurry
    fault_rate, seed    this share of calls gets a 500, 502 or 503
    latency_s           the wait before a reply, a random fault or a scripted response; refusals come at once
    slots               calls that are worked on at once. The others wait their turn in silence.
    gateway_s           a plain call with a longer latency gets a 504 after this time
    cut_every           every Nth stream stops half-way, but no prompt's twice. It is logged with status 0.
      cut_by            "drop" the connection, "end" the body, send an "error" event, or "hang"
    thinks              True: a stream of chat completions opens with 5,000 to 30,000 tokens of reasoning
    cached_share        this share of the input is reported as read from the cache
    replies             {prompt substring, or (model, substring): text or scripted response}; the first match wins
    answers             {model: {prompt_digest: [text, latency_s]}}, for more prompts than `replies` could search
    reply               the text for all other prompts. By default it is `default_reply(model, prompt)`.

A text longer than max_tokens is cut, with finish_reason "length". A scripted response is a dict of:

    status, headers     200 and none by default
    body                bytes or a string as they are, anything else as JSON
    text                in place of the three above: an ordinary reply
    times               match only this often
    hang                True: never answer. "body": send the headers, then a space now and then for ever.
    huge                True: a well-formed reply of 100 MB; or its size in bytes
    drop                True: close the connection with no answer
    chunks, pause_s     a list of bytes, each sent alone, with a pause after it. With hang "body", keep-alives follow.

`calls()` is the log, a `Call` each, in order of arrival. `count()` is the number of calls, `count(200)` of those with
a status, `count(key="k")` of a key's. `first_call_at()` is a time.time() or None. `clear()` forgets the log and totals.

OpenAI's and Anthropic's batch APIs are served too, and their lines are logged as calls. See batches.py.

For containers: `python -m tests.standin --host 0.0.0.0 --port 9000`, and `StandIn.at("http://host:9000")` as its
handle. It needs only aiohttp and orjson, and it ends when its parent does.
"""

from tests.standin.handle import Call, StandIn
from tests.standin.settings import DEFAULTS
from tests.standin.wire import TERMS, default_reply, prompt_digest

__all__ = ["DEFAULTS", "TERMS", "Call", "StandIn", "default_reply", "prompt_digest"]
