"""Replies as `vllm run-batch` writes them, and their import."""

import json

from orchestrator.app.offline import import_replies
from orchestrator.app.session import Session


def answer(request, text="Ann is Bob's aunt.", finish="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    body = {"model": "m-snapshot", "choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 6}}
    response = {"status_code": 200, "request_id": "r", "body": body}
    return {"id": "vllm-1", "custom_id": request["custom_id"], "response": response, "error": None}


def bring_in(rig, lines, name="s", encode=str.encode):
    path = rig.folder / "out.jsonl"
    path.write_bytes(encode("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)))
    with Session() as session:
        return import_replies(session, name, path)
