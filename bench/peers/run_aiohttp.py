"""The floor: a bare aiohttp loop with no limits, retries or database. Replies go to a JSON Lines file."""

import asyncio
import gc
from collections import Counter

import aiohttp
import orjson
import uvloop
from work import MAX_TOKENS, MODEL, read_options, report


async def main() -> None:
    options = read_options()
    url = f"{options.base_url}/chat/completions"
    verdicts: Counter[bool] = Counter()

    async def take_jobs() -> None:
        for line in work:
            job = orjson.loads(line)
            messages = [{"role": "user", "content": job["question"]}]
            body = orjson.dumps({"model": MODEL, "messages": messages, "temperature": 0, "max_tokens": MAX_TOKENS})
            async with session.post(url, data=body) as response:
                text = orjson.loads(await response.read())["choices"][0]["message"]["content"]
            correct = text.split()[-1:] == [job["answer"]]
            verdicts[correct] += 1
            results.write(orjson.dumps({**job, "reply": text, "correct": correct}) + b"\n")

    with options.work_file.open("rb") as work, (options.scratch_dir / "results.jsonl").open("wb") as results:
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(connector=connector, headers={"Content-Type": "application/json"}) as session:
            await asyncio.gather(*(take_jobs() for _ in range(options.in_flight)))
    report(verdicts.total(), verdicts[True])


if __name__ == "__main__":
    gc.set_threshold(50_000)  # at the default, the collector takes a third of the time
    uvloop.run(main())
