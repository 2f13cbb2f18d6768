"""A stand-in provider: a real HTTP server, in its own process, that enforces limits, injects faults and logs calls.

    with StandIn() as provider:                    # StandIn(log="light") keeps no bodies; log="off" only totals
        provider.configure("key-1", rpm=600, latency_s=0.2)
        ...                                        # call provider.url, which ends in /v1
        assert provider.count(429) == 0
        assert len({call.digest for call in provider.calls()}) == 100

A path that ends in /messages is answered as Anthropic does, one with /run/MODEL as Cloudflare does, any other as
OpenAI does. Errors are OpenAI's. A token is four characters. Any key is accepted.

`configure(key, **settings)` works at any time and changes only the settings that it names. Those of the key ""
serve calls without a key, and are the defaults of every other key. In the order in which they act:

    down                True: answer 503
    dead                True: answer 401
    retired             model ids that get a 404
    rejected_parameter  a request that holds this field gets a 400
    quota               replies left before 429 insufficient_quota, or None. Keys that inherit it share it.
    concurrency, rpm, tpm, rpd
                        limits over exact sliding windows, or None. A refused call does not count. tpm counts the
                        input and the reply, on arrival. Calls are counted only while the limit is set.
      per_model         True: each model has these limits to itself
      account           keys with the same account share their windows; by default each key is its own
      rate_headers      False: send no x-ratelimit-* and no retry-after
      minute_s          the length of rpm's and tpm's window, 60 unless a test is in a hurry
    fault_rate, seed    this share of calls gets a 500, 502 or 503
    latency_s           the wait before a reply, a random fault or a scripted response; refusals come at once
    replies             {prompt substring, or (model, substring): text or scripted response}; the first match wins
    reply               the text for all other prompts. By default it is `default_reply(model, prompt)`.

A text longer than max_tokens is cut, with finish_reason "length". A scripted response is a dict of:

    status, headers     200 and none by default
    body                bytes or a string as they are, anything else as JSON
    text                in place of the three above: an ordinary reply
    times               match only this often
    hang                True: never answer. "body": send the headers, then a space now and then for ever.
    huge                True: a well-formed reply of 100 MB; or its size in bytes
    drop                True: close the connection with no answer

`calls()` is the log, a `Call` each, in order of arrival. `count()` is the number of calls, `count(200)` of those with
a status, `count(key="k")` of a key's. `first_call_at()` is a time.time() or None. `clear()` forgets the log and totals.

For containers: `python -m tests.standin --host 0.0.0.0 --port 9000`, and `StandIn.at("http://host:9000")` as its
handle. It needs only aiohttp and orjson, and it ends when its parent does.
"""

import argparse
import asyncio
import base64
import contextlib
import gc
import hashlib
import http.client
import json
import math
import os
import random
import resource
import socket
import subprocess
import sys
import time
from collections import Counter, defaultdict, deque
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson
from aiohttp import web

DEFAULTS = {
    **dict.fromkeys(["rejected_parameter", "quota", "concurrency", "rpm", "tpm", "rpd", "account", "reply"]),
    **dict.fromkeys(["down", "dead", "per_model"], False),
    **{"retired": [], "replies": [], "rate_headers": True, "minute_s": 60, "fault_rate": 0, "seed": 0, "latency_s": 0},
}
SCRIPT_FIELDS = {"status", "headers", "body", "text", "times", "hang", "huge", "drop"}
TERMS = ("father", "mother", "son", "daughter", "brother", "sister", "uncle", "aunt", "grandson", "grandmother")
HUGE_BYTES = 100_000_000
DAY_S = 86_400
JSON_TYPE = {"Content-Type": "application/json"}


class Call(NamedTuple):
    at: float  # time.time() on arrival
    key: str
    model: str
    digest: str  # prompt_digest() of the messages' contents, joined by line breaks
    status: int  # 0 where a script gave no answer
    input_tokens: int
    output_tokens: int
    in_flight: int  # this call and the others that count towards its concurrency
    path: str | None = None  # these three only in a full log
    headers: dict | None = None  # names in lower case
    body: dict | None = None

    @property
    def tokens(self):
        return self.input_tokens + self.output_tokens


def prompt_digest(prompt):
    return hashlib.blake2b(prompt.encode("utf-8", "replace"), digest_size=8).hexdigest()


def default_reply(model, prompt):
    term = TERMS[int(prompt_digest(f"{model}\n{prompt}"), 16) % len(TERMS)]
    if "Python" in prompt:
        return f'```python\nanswer = "{term}"\nprint(answer)\n```'
    return f"Answer: {term}"


class StandIn:
    """The handle. It may be used from several threads."""

    def __init__(self, log="full", host="127.0.0.1", port=0):
        self._arguments = ["--log", log, "--host", host, "--port", str(port)]

    @classmethod
    def at(cls, address):
        handle = cls()
        handle.url = address.removesuffix("/v1") + "/v1"
        return handle

    def __enter__(self):
        # -P: the files beside this one must not shadow the standard library's.
        command = [sys.executable, "-P", __file__, *self._arguments]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
        with self.process.stdout:
            self.url = self.process.stdout.readline().strip()
        if not self.url:
            raise RuntimeError(f"the stand-in ended at once, with exit code {self.process.wait()}")
        self.port = urlsplit(self.url).port
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def configure(self, key="", **settings):
        if unknown := settings.keys() - DEFAULTS.keys():
            raise TypeError(f"the stand-in has no setting {sorted(unknown)}")
        if "replies" in settings:
            settings["replies"] = [_script(match, answer) for match, answer in (settings["replies"] or {}).items()]
        self._ask("configure", [key, settings])

    def calls(self, key=None):
        return [Call(*row) for row in self._ask("calls") if key in (None, row[1])]

    def count(self, status=None, key=None):
        return sum(calls for of, got, calls in self._ask("totals") if key in (None, of) and status in (None, got))

    def first_call_at(self):
        return self._ask("first")

    def clear(self):
        self._ask("clear")

    def _ask(self, command, argument=None):
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            connection.request("POST", f"/control/{command}", json.dumps(argument, default=list))
            return json.load(connection.getresponse())


def _script(match, answer):
    script = {"text": answer} if isinstance(answer, str) else dict(answer)
    if unknown := script.keys() - SCRIPT_FIELDS:
        raise TypeError(f"a scripted response has no field {sorted(unknown)}")
    body = script.get("body", b"")
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode("utf-8", "surrogatepass")
    model, substring = (None, match) if isinstance(match, str) else match
    return {**script, "body": base64.b64encode(body).decode(), "model": model, "substring": substring}


class Window:
    """What was spent in the last so many seconds."""

    def __init__(self):
        self.entries, self.used = deque(), 0

    def wait_s(self, amount, limit, length_s, now):
        """How long until `amount` more fits; 0 if it does now."""
        while self.entries and self.entries[0][0] <= now - length_s:
            self.used -= self.entries.popleft()[1]
        excess = self.used + amount - limit
        if excess <= 0:
            return 0
        for at, spent in self.entries:
            excess -= spent
            if excess <= 0:
                return at + length_s - now
        return length_s

    def add(self, amount, now):
        self.entries.append((now, amount))
        self.used += amount


class Usage:
    def __init__(self):
        self.in_flight, self.windows = 0, defaultdict(Window)

    def admit(self, settings, tokens, now):
        """A refusal or None, and the rate-limit headers."""
        if settings["concurrency"] is not None and self.in_flight >= settings["concurrency"]:
            return _error(429, "Too many concurrent requests.", "rate_limit_exceeded"), {}
        limits = [
            (name, unit, amount, settings[name], self.windows[name])
            for name, unit, amount in (("rpd", "requests", 1), ("rpm", "requests", 1), ("tpm", "tokens", tokens))
            if settings[name] is not None
        ]
        refusal, headers = None, {}
        for name, unit, amount, limit, window in limits:
            period, length_s = ("day", DAY_S) if name == "rpd" else ("min", settings["minute_s"])
            if (wait_s := window.wait_s(amount, limit, length_s, now)) and not refusal:
                figures = f"on {unit} per {period} ({name.upper()}): Limit {limit}, Requested {amount}."
                message = f"Rate limit reached {figures}"
                if name == "tpm" and amount > limit:
                    message = f"Request too large {figures}"
                elif settings["rate_headers"] or name == "rpd":
                    message += f" Please try again in {wait_s:.3f}s."
                    headers = {"retry-after": str(math.ceil(wait_s)), "retry-after-ms": str(math.ceil(wait_s * 1000))}
                refusal = _error(429, message, "rate_limit_exceeded", unit)
        for name, unit, amount, limit, window in limits:
            if not refusal:
                window.add(amount, now)
            if name != "rpd":
                headers[f"x-ratelimit-limit-{unit}"] = str(limit)
                headers[f"x-ratelimit-remaining-{unit}"] = str(max(0, limit - window.used))
        return refusal, headers if settings["rate_headers"] else {}


def _error(status, message, code, kind="invalid_request_error"):
    return status, _dumps({"error": {"message": message, "type": kind, "param": None, "code": code}})


def _dumps(value):
    try:
        return orjson.dumps(value)
    except TypeError:  # a lone surrogate
        return json.dumps(value).encode()


def _completion(path, model, text, cut, given, made):
    if path.endswith("/messages"):
        content, usage = [{"type": "text", "text": text}], {"input_tokens": given, "output_tokens": made}
        stop = "max_tokens" if cut else "end_turn"
        return {"type": "message", "model": model, "content": content, "stop_reason": stop, "usage": usage}
    usage = {"prompt_tokens": given, "completion_tokens": made, "total_tokens": given + made}
    if "/run/" in path:
        return {"result": {"response": text, "usage": usage}, "success": True, "errors": [], "messages": []}
    message = {"role": "assistant", "content": text}
    choices = [{"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}]
    return {"id": "c", "object": "chat.completion", "created": 0, "model": model, "choices": choices, "usage": usage}


def _prompt(body):
    contents = [body["system"]] if "system" in body else []
    contents += [message["content"] for message in body["messages"]]
    return "\n".join(each if isinstance(each, str) else "".join(part["text"] for part in each) for each in contents)


class Provider:
    def __init__(self, log):
        self.log_level = log
        self.own = defaultdict(dict)  # the settings given for each key
        self.merged = {}
        self.usage = defaultdict(Usage)
        self.dice = {}
        self.log, self.totals, self.first_at = [], Counter(), None

    def control(self, command, argument):
        if command == "configure":
            key, settings = argument
            self.own[key].update(settings)
            self.merged.clear()
            if "seed" in settings:
                self.dice.clear()
        elif command == "clear":
            self.log, self.totals, self.first_at = [], Counter(), None
        totals = [[key, status, calls] for (key, status), calls in self.totals.items()]
        return {"calls": self.log, "totals": totals, "first": self.first_at}.get(command)

    async def handle(self, request):
        path, raw = request.path, await request.read()
        now = time.time()
        if path.startswith("/control/"):
            return web.Response(body=_dumps(self.control(path.removeprefix("/control/"), json.loads(raw))))
        key = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.headers.get("x-api-key", "")
        if (settings := self.merged.get(key)) is None:
            settings = self.merged[key] = {**DEFAULTS, **self.own[""], **self.own[key]}
        try:
            try:
                body = orjson.loads(raw)
            except orjson.JSONDecodeError:
                body = json.loads(raw)
            prompt, model = _prompt(body), path.partition("/run/")[2] or body["model"]
        except (ValueError, KeyError, TypeError):
            self.totals[key, 400] += 1
            return web.Response(status=400, body=_error(400, "Not a chat request.", None)[1], headers=JSON_TYPE)

        script = _matching_script(settings["replies"], model, prompt) if settings["replies"] else None
        text = script.get("text", "") if script else settings["reply"]
        if text is None:
            text = default_reply(model, prompt)
        max_tokens = body.get("max_tokens") or body.get("max_completion_tokens")
        if cut := bool(max_tokens and len(text) > 4 * max_tokens):
            text = text[: 4 * max_tokens]
        given, made = (len(prompt) + 3) // 4, (len(text) + 3) // 4

        usage = self.usage[settings["account"] or key, settings["per_model"] and model]
        refusal, headers = _refusal(settings, model, body), {}
        if not refusal:
            refusal, headers = usage.admit(settings, given + made, now)
        answer = refusal or (settings["fault_rate"] and self.random_fault(key, settings))
        if answer:
            script = None
        elif script and "times" in script:
            script["times"] -= 1
        if script and "text" not in script:
            status = 0 if script.get("hang") is True or script.get("drop") else script.get("status", 200)
            answer = status, None
        if answer:
            given = made = 0
        else:
            answer = 200, _dumps(_completion(path, model, text, cut, given, made))
            if settings["quota"] is not None:
                self.spend_quota(key)
        status, content = answer

        self.totals[key, status] += 1
        self.first_at = self.first_at or now
        if self.log_level != "off":
            row = (now, key, model, prompt_digest(prompt), status, given, made, usage.in_flight + 1)
            if self.log_level == "full":
                row += (request.path_qs, {name.lower(): value for name, value in request.headers.items()}, body)
            self.log.append(row)
        usage.in_flight += 1
        try:
            if settings["latency_s"] and not refusal:
                await asyncio.sleep(settings["latency_s"])
            if content is None:
                return await _perform(script, request)
        finally:
            usage.in_flight -= 1
        return web.Response(status=status, body=content, headers=JSON_TYPE | headers)

    def random_fault(self, key, settings):
        dice = self.dice.get(key) or self.dice.setdefault(key, random.Random(f"{settings['seed']}/{key}"))
        if dice.random() < settings["fault_rate"]:
            return _error(dice.choice((500, 502, 503)), "The server had an error.", None, "server_error")
        return None

    def spend_quota(self, key):
        self.own[key if "quota" in self.own[key] else ""]["quota"] -= 1
        self.merged.clear()


def _matching_script(scripts, model, prompt):
    for script in scripts:
        if script["model"] in (None, model) and script["substring"] in prompt and script.get("times", 1) > 0:
            return script
    return None


def _refusal(settings, model, body):
    if settings["down"]:
        return _error(503, "The service is unavailable.", None, "server_error")
    if settings["dead"]:
        return _error(401, "Incorrect API key provided.", "invalid_api_key")
    if model in settings["retired"]:
        return _error(404, f"The model `{model}` does not exist.", "model_not_found")
    if (name := settings["rejected_parameter"]) in body:
        advice = " Use 'max_completion_tokens' instead." if name == "max_tokens" else ""
        return _error(400, f"Unsupported parameter: '{name}'.{advice}", "unsupported_parameter")
    if settings["quota"] is not None and settings["quota"] <= 0:
        return _error(429, "You exceeded your current quota.", "insufficient_quota", "insufficient_quota")
    return None


async def _perform(script, request):
    status, headers = script.get("status", 200), script.get("headers") or JSON_TYPE
    if script.get("drop"):
        request.transport.abort()
    if script.get("drop") or script.get("hang") is True:
        await asyncio.Future()  # until the lost connection cancels it
    if not (script.get("hang") or script.get("huge")):
        return web.Response(status=status, headers=headers, body=base64.b64decode(script["body"]))
    response = web.StreamResponse(status=status, headers=headers)
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        while script.get("hang"):
            await response.write(b" ")
            await asyncio.sleep(0.05)
        await response.write(b'{"choices": [{"finish_reason": "stop", "message": {"content": "')
        for left in range(HUGE_BYTES if script["huge"] is True else script["huge"], 0, -65_536):
            await response.write(b"a" * min(left, 65_536))
        await response.write(b'"}}]}')
    return response


async def serve(host, port, log):
    parent = os.getppid()
    server = web.Server(Provider(log).handle, access_log=None, handler_cancellation=True)
    server.request_factory = _roomy(server.request_factory)
    listener = socket.create_server((host, port), backlog=4096)
    await asyncio.get_running_loop().create_server(server, sock=listener, backlog=4096)
    print(f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{listener.getsockname()[1]}/v1", flush=True)
    while os.getppid() == parent:
        await asyncio.sleep(0.25)
    os._exit(0)  # calls that hang would hold up a polite end


def _roomy(make_request):
    """aiohttp's plain server reads no more than 1 MB of a request."""

    def make(*arguments):
        request = make_request(*arguments)
        request._client_max_size = HUGE_BYTES
        return request

    return make


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--log", choices=["full", "light", "off"], default="full")
    options = parser.parse_args()
    gc.set_threshold(50_000)  # with hundreds of calls in flight, the default makes each much dearer
    with contextlib.suppress(ValueError, OSError):
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    try:
        from uvloop import run
    except ImportError:
        from asyncio import run
    run(serve(options.host, options.port, options.log))


if __name__ == "__main__":
    main()
