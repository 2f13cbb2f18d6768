"""Answers calls, by the settings of their key."""

import asyncio
import base64
import contextlib
import json
import random
import time
from collections import Counter, defaultdict

import orjson
from aiohttp import web

from tests.standin import streams
from tests.standin.limits import Usage
from tests.standin.settings import DEFAULTS
from tests.standin.windows import within_the_window
from tests.standin.wire import JSON_TYPE, completion, default_reply, dumps, error_response, prompt_digest, prompt_of

HUGE_BYTES = 100_000_000


class Provider:
    def __init__(self, log):
        self.log_level = log
        self.own = defaultdict(dict)  # the settings given for each key
        self.merged = {}
        self.usage = defaultdict(Usage)
        self.dice, self.slots = {}, {}
        self.streams_begun, self.cut_prompts = 0, set()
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
            self.streams_begun, self.cut_prompts = 0, set()
        totals = [[key, status, calls] for (key, status), calls in self.totals.items()]
        return {"calls": self.log, "totals": totals, "first": self.first_at}.get(command)

    async def handle(self, request):
        path, raw = request.path, await request.read()
        now = time.time()
        if path.startswith("/control/"):
            return web.Response(body=dumps(self.control(path.removeprefix("/control/"), json.loads(raw))))
        key = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.headers.get("x-api-key", "")
        if (settings := self.merged.get(key)) is None:
            settings = self.merged[key] = {**DEFAULTS, **self.own[""], **self.own[key]}
        if path.endswith("/models"):
            listed = 200, dumps({"object": "list", "data": [{"id": model} for model in settings["listed"]]})
            status, content = _refusal(settings, None, {}) or listed
            return web.Response(status=status, body=content, headers=JSON_TYPE)
        try:
            try:
                body = orjson.loads(raw)
            except orjson.JSONDecodeError:
                body = json.loads(raw)
            prompt, model = prompt_of(body), path.partition("/run/")[2] or body["model"]
        except (ValueError, KeyError, TypeError):
            self.totals[key, 400] += 1
            return web.Response(status=400, body=error_response(400, "Not a chat request.", None)[1], headers=JSON_TYPE)

        prompt, max_tokens, too_long = within_the_window(settings, body, prompt)
        script = _matching_script(settings["replies"], model, prompt) if settings["replies"] else None
        text = script.get("text", "") if script else settings["reply"]
        latency_s = settings["latency_s"]
        if not script and model in settings["answers"]:
            text, latency_s = settings["answers"][model].get(prompt_digest(prompt), (text, latency_s))
        if text is None:
            text = default_reply(model, prompt)
        if cut := bool(max_tokens and len(text) > 4 * max_tokens):
            text = text[: 4 * max_tokens]
        given, made = (len(prompt) + 3) // 4, (len(text) + 3) // 4

        usage = self.usage[settings["account"] or key, settings["per_model"] and model]
        refusal, headers = _refusal(settings, model, body) or too_long, {}
        if not refusal:
            refusal, headers = usage.admit(settings, given + ((settings["up_front"] and max_tokens) or made), now)
        answer = refusal or (settings["fault_rate"] and self.random_fault(key, settings))
        events, cut_by = None, None
        is_streamed = body.get("stream") and settings["streams"] != "ignored"
        if not answer and not is_streamed and settings["gateway_s"] is not None and latency_s > settings["gateway_s"]:
            answer, latency_s = (504, b"<html><title>504 Gateway Time-out</title></html>"), settings["gateway_s"]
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
            reply = completion(path, model, text, cut, given, made, int(given * settings["cached_share"]))
            if is_streamed:
                events, cut_by = streams.events_of(path, body, reply, text), self.cut_by(settings, model, prompt)
                if settings["thinks"]:
                    events = streams.with_thinking(events, prompt)
                answer = 0 if cut_by else 200, None
            else:
                answer = 200, dumps(reply)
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
            async with self.slot(settings["slots"]):
                if events:
                    return await streams.send(request, headers, events, latency_s, cut_by)
                if latency_s and not refusal:
                    await asyncio.sleep(latency_s)
            if content is None:
                return await _perform(script, request)
        finally:
            usage.in_flight -= 1
        return web.Response(status=status, body=content, headers=JSON_TYPE | headers)

    def slot(self, slots):
        return self.slots.setdefault(slots, asyncio.Semaphore(slots)) if slots else contextlib.nullcontext()

    def cut_by(self, settings, model, prompt):
        if not settings["cut_every"] or (model, prompt) in self.cut_prompts:
            return None
        self.streams_begun += 1
        if self.streams_begun % settings["cut_every"]:
            return None
        self.cut_prompts.add((model, prompt))
        return settings["cut_by"]

    def random_fault(self, key, settings):
        dice = self.dice.get(key) or self.dice.setdefault(key, random.Random(f"{settings['seed']}/{key}"))
        if dice.random() < settings["fault_rate"]:
            return error_response(dice.choice((500, 502, 503)), "The server had an error.", None, "server_error")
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
        return error_response(503, "The service is unavailable.", None, "server_error")
    if settings["dead"]:
        return error_response(401, "Incorrect API key provided.", "invalid_api_key")
    if model in settings["retired"]:
        return error_response(404, f"The model `{model}` does not exist.", "model_not_found")
    if (name := settings["rejected_parameter"]) in body:
        advice = " Use 'max_completion_tokens' instead." if name == "max_tokens" else ""
        return error_response(400, f"Unsupported parameter: '{name}'.{advice}", "unsupported_parameter")
    if settings["streams"] == "only" and not body.get("stream"):
        return error_response(400, "This model only supports stream mode.", "invalid_parameter_error")
    if settings["quota"] is not None and settings["quota"] <= 0:
        if settings["quota_refusal"]:
            return error_response(400, settings["quota_refusal"].format(id=f"req_{time.time_ns():x}"), None)
        return error_response(429, "You exceeded your current quota.", "insufficient_quota", "insufficient_quota")
    return None


async def _send_chunks(script, request):
    response = web.StreamResponse(headers=script.get("headers") or streams.STREAM_TYPE)
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        for chunk in script["chunks"]:
            await response.write(base64.b64decode(chunk))
            await asyncio.sleep(script.get("pause_s", 0.001))
        while script.get("hang"):
            await response.write(b": keep-alive\n\n")
            await asyncio.sleep(0.02)
    return response


async def _perform(script, request):
    status, headers = script.get("status", 200), script.get("headers") or JSON_TYPE
    if script.get("drop"):
        request.transport.abort()
    if script.get("drop") or script.get("hang") is True:
        await asyncio.Future()  # until the lost connection cancels it
    if "chunks" in script:
        return await _send_chunks(script, request)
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
