"""The part `streams` of bench.cost: one worker under 512 long streams of 1,000 tokens a second each."""

import asyncio
import multiprocessing
import random
import time
from itertools import pairwise

import aiohttp
import openai
import orjson
import psutil
import uvloop
from aiohttp import web

from bench.measure import Targets, fresh_rig, measure_process
from bench.peers import runs
from tests.engine.rig import Rig
from tests.support import free_port, wait_until

STREAMS = 512
TOKENS_A_BURST, BURSTS_A_SECOND = 50, 20
TEXT_BYTES_A_TOKEN = 5
LONGEST_GAP_S = 2.0
QUICK_LATENCY_S = 0.5
MOST_TIMES_THE_BARE_LOOP = 2
MOST_TIMES_THE_TEXT = 3
PEER_STREAMS = 8  # they cannot read many more


def event(**fields: object) -> bytes:
    chunk = {"id": "chatcmpl-0123456789", "object": "chat.completion.chunk", "created": 0, "model": "m", **fields}
    return b"data: " + orjson.dumps(chunk) + b"\n\n"


def serve(port, lengths, calls, obfuscated) -> None:
    words = random.Random(0).choices(
        [" So", " Ann", "'s", " mother", ' "', ".\n", " →", " therefore"], k=TOKENS_A_BURST
    )
    deltas = [{"index": 0, "delta": {"reasoning_content": word}} for word in words]
    if obfuscated:
        burst = b"".join(event(choices=[delta], obfuscation=f"{number:x}") for number, delta in enumerate(deltas))
    else:
        burst = b"".join(event(choices=[delta]) for delta in deltas)
    ending = event(choices=[{"index": 0, "delta": {"content": "aunt"}, "finish_reason": "stop"}])

    async def reply(request: web.Request) -> web.StreamResponse:
        tokens = lengths[calls.value % len(lengths)]
        calls.value += 1
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for _ in range(tokens // TOKENS_A_BURST):
            await response.write(burst)
            await asyncio.sleep(1 / BURSTS_A_SECOND)
        usage = event(choices=[], usage={"prompt_tokens": 20, "completion_tokens": tokens, "total_tokens": 20 + tokens})
        await response.write_eof(ending + usage + b"data: [DONE]\n\n")
        return response

    app = web.Application()
    app.router.add_post("/v1/chat/completions", reply)
    web.run_app(app, host="127.0.0.1", port=port, backlog=1024, print=None, loop=uvloop.new_event_loop())


async def bare_loop(url: str, streams: int) -> None:
    async def read(session: aiohttp.ClientSession) -> None:
        rest = b""
        async with session.post(f"{url}/chat/completions") as response:
            async for chunk in response.content.iter_any():
                *events, rest = (rest + chunk).split(b"\n\n")
                for each in events:
                    if each != b"data: [DONE]":
                        orjson.loads(each[6:])

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(read(session) for _ in range(streams)))


async def with_the_sdk(url: str, streams: int) -> None:
    async def read(client: openai.AsyncOpenAI) -> None:
        async for _ in await client.chat.completions.create(model="m", messages=[], stream=True):
            pass

    async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:
        await asyncio.gather(*(read(client) for _ in range(streams)))


def inspect_cpu_s(rig: Rig, url: str, streams: int) -> float:
    work = rig.folder / "work.jsonl"
    work.write_text('{"question": "Who?", "answer": "aunt"}\n' * streams)
    return measure_process([*runs.command("inspect", work, url, rig.folder), "--stream"]).cpu_s["command"]


def peers_us(rig: Rig, url: str, lengths: list[int], calls) -> dict[str, float]:
    """CPU for a token. Inspect's is the difference from a run of one stream, so its start-up does not count."""
    found = {}
    for name, read, streams in (("bare loop", bare_loop, STREAMS), ("openai SDK", with_the_sdk, PEER_STREAMS)):
        calls.value, started = 0, time.process_time()
        uvloop.run(read(url, streams))
        found[name] = 1e6 * (time.process_time() - started) / sum(lengths[:streams])
    spent_s = []
    for streams in (1, PEER_STREAMS):
        calls.value = 0
        spent_s.append(inspect_cpu_s(rig, url, streams))
    return found | {"Inspect": 1e6 * (spent_s[1] - spent_s[0]) / sum(lengths[1:PEER_STREAMS])}


def watch(rig: Rig, worker: psutil.Process) -> tuple[float, float]:
    """Until the sweep ends. Returns the longest gap between heartbeats, and the worker's most MB."""
    gap_s = most_mb = 0.0
    while rig.status().state != "finished":
        (row,) = rig.query("select extract(epoch from now() - seen_at)::float8 as gap_s from workers")
        gap_s, most_mb = max(gap_s, row["gap_s"]), max(most_mb, worker.memory_info().rss / 1e6)
        time.sleep(0.2)
    return gap_s, most_mb


def cpu_s(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def measure_streams(targets: Targets, *, obfuscated: bool) -> None:
    """With `obfuscated`, each event has a field of its own, as OpenAI's have."""
    print(f"{STREAMS} long streams, {'with' if obfuscated else 'without'} OpenAI's padding", flush=True)
    lengths = random.Random(0).choices(range(5000, 30_001, TOKENS_A_BURST), k=STREAMS)
    port, calls = free_port(), multiprocessing.Value("i", 0)
    url = f"http://127.0.0.1:{port}/v1"
    server = multiprocessing.Process(target=serve, args=(port, lengths, calls, obfuscated), daemon=True)
    server.start()
    wait_until(lambda: psutil.Process(server.pid).net_connections())
    with fresh_rig("light") as rig:
        worker = psutil.Process(rig.workers()[0].pid)
        # Its CPU counts against the streams, so it makes few calls.
        rig.provider.configure(latency_s=QUICK_LATENCY_S)
        rig.enqueue(rig.sweep(STREAMS, "quick", accounts={"b": rig.account("b", limits={"concurrency": 1})}))
        wait_until(rig.provider.count)
        idle_mb, idle_s = worker.memory_info().rss / 1e6, cpu_s(worker)
        rig.enqueue(rig.sweep(accounts={"a": rig.account(base_url=url, stream=True, limits={"concurrency": STREAMS})}))
        gap_s, most_mb = watch(rig, worker)
        ours_us = 1e6 * (cpu_s(worker) - idle_s) / sum(lengths)
        status, bought = rig.status(), calls.value
        quick_calls_at = [*(call.at for call in rig.answered()), time.time()]
        worker.kill()
        peers = peers_us(rig, url, lengths, calls)
    server.kill()

    print(f"µs of CPU a token: ours {ours_us:.2f}, " + ", ".join(f"{name} {us:.2f}" for name, us in peers.items()))
    times = ours_us / peers["bare loop"]
    targets.check(
        f"at most {MOST_TIMES_THE_BARE_LOOP} times the bare loop", f"{times:.2f}", times <= MOST_TIMES_THE_BARE_LOOP
    )
    text_mb = TEXT_BYTES_A_TOKEN * sum(lengths) / 1e6
    figure = f"{most_mb:.0f} MB, with {idle_mb:.0f} MB idle and {text_mb:.0f} MB of text"
    is_met = most_mb <= idle_mb + MOST_TIMES_THE_TEXT * text_mb
    targets.check(f"memory within {MOST_TIMES_THE_TEXT} times the text, plus the worker's own", figure, is_met)
    figure = f"{bought} calls for {status.done} replies, {status.lost_calls} lost"
    targets.check("each reply bought once", figure, (bought, status.done, status.lost_calls) == (STREAMS, STREAMS, 0))
    wait_s = max(later - earlier for earlier, later in pairwise(quick_calls_at)) - QUICK_LATENCY_S
    for what, seconds in (("the longest gap between heartbeats", gap_s), ("a quick account's longest wait", wait_s)):
        targets.check(f"{what} under {LONGEST_GAP_S:g} s", f"{seconds:.2f} s", seconds < LONGEST_GAP_S)
