"""One worker under 512 long streams of 1,000 tokens a second each, beside a bare loop that only parses them."""

import argparse
import asyncio
import multiprocessing
import random
import time

import aiohttp
import openai
import orjson
import psutil
import uvloop
from aiohttp import web

from bench.measure import Targets, fresh_rig
from tests.support import free_port, wait_until

TOKENS_A_BURST, BURSTS_A_SECOND = 50, 20
LONGEST_GAP_S = 2.0
SDK_STREAMS = 8  # it cannot read many more


def event(**fields: object) -> bytes:
    chunk = {"id": "chatcmpl-0123456789", "object": "chat.completion.chunk", "created": 0, "model": "m", **fields}
    return b"data: " + orjson.dumps(chunk) + b"\n\n"


def serve(
    port: int, lengths: list[int], calls: "multiprocessing.sharedctypes.Synchronized[int]", obfuscated: bool
) -> None:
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
        usage = event(choices=[], usage={"prompt_tokens": 20, "completion_tokens": tokens})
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=512)
    parser.add_argument("--obfuscated", action="store_true", help="give each event a field of its own, as OpenAI does")
    options = parser.parse_args()
    streams, port = options.streams, free_port()
    lengths = random.Random(0).choices(range(5000, 30_001, TOKENS_A_BURST), k=streams)
    url, calls = f"http://127.0.0.1:{port}/v1", multiprocessing.Value("i", 0)
    server = multiprocessing.Process(target=serve, args=(port, lengths, calls, options.obfuscated), daemon=True)
    server.start()
    wait_until(lambda: psutil.Process(server.pid).net_connections())
    with fresh_rig() as rig:
        worker = psutil.Process(rig.workers()[0].pid)
        idle_mb, idle_s = worker.memory_info().rss / 1e6, sum(worker.cpu_times()[:2])
        account = rig.account(base_url=url, stream=True, limits={"concurrency": streams})
        rig.enqueue(rig.sweep(streams, accounts={"a": account}))
        gap_s = most_mb = 0.0
        while rig.status().state != "finished":
            (row,) = rig.query("select extract(epoch from now() - seen_at)::float8 as gap_s from workers")
            gap_s, most_mb = max(gap_s, row["gap_s"]), max(most_mb, worker.memory_info().rss / 1e6)
            time.sleep(0.2)
        ours_s, status, bought = sum(worker.cpu_times()[:2]) - idle_s, rig.status(), calls.value
    started = time.process_time()
    uvloop.run(bare_loop(url, streams))
    ours_us, bare_us = (1e6 * seconds / sum(lengths) for seconds in (ours_s, time.process_time() - started))
    print(
        f"CPU for a token: {ours_us:.2f} µs, against {bare_us:.2f} µs for the bare loop ({ours_us / bare_us:.1f} times)"
    )
    calls.value, started = 0, time.process_time()
    uvloop.run(with_the_sdk(url, SDK_STREAMS))
    print(f"The openai SDK: {1e6 * (time.process_time() - started) / sum(lengths[:SDK_STREAMS]):.0f} µs")
    print(f"Memory: {most_mb:.0f} MB, of which {idle_mb:.0f} MB when idle, for {5e-6 * sum(lengths):.0f} MB of text")
    targets = Targets()
    figure = f"{bought} calls for {status.done} replies, {status.lost_calls} lost"
    targets.check("each reply bought once", figure, (bought, status.done, status.lost_calls) == (streams, streams, 0))
    targets.check("the longest gap between heartbeats under 2 s", f"{gap_s:.2f} s", gap_s < LONGEST_GAP_S)
    targets.exit()


if __name__ == "__main__":
    main()
