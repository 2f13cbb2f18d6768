"""Short ways to put a real client in front of the stand-in."""

import contextlib

import uvloop

from workers.providers.client import Endpoint, ProviderClient

KEY = "sk-Zx81kQ2mPv9Lr4Tn7Yb3Wc6Hd5Jf0Gs8"
QUESTION = [{"role": "user", "content": "Who is Ann to Bo?"}]


def client_of(url, name="openai", **settings):
    return contextlib.aclosing(ProviderClient(Endpoint(name, url, **{"account_id": "acct", **settings})))


def ask_each(url, name="openai", *, models, params=None, key=KEY, messages=QUESTION, **settings):
    async def run():
        async with client_of(url, name, **settings) as client:
            return [await client.call(model, messages, params or {}, key) for model in models]

    return uvloop.run(run())


def ask(url, name="openai", *, model="m", **more):
    return ask_each(url, name, models=[model], **more)[0]


def outcome_of(provider, status, body, headers=None, name="openai", **more):
    provider.configure(replies={"": {"status": status, "body": body, "headers": headers}})
    return ask(provider.url, name, **more)


def chat(content="uncle", finish="stop", usage=None, **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}], "usage": usage}


def error(message, **fields):
    return {"error": {"message": message, **fields}}
