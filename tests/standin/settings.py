"""What `configure` accepts."""

DEFAULTS = {
    **dict.fromkeys(["rejected_parameter", "quota", "concurrency", "rpm", "tpm", "rpd", "account", "reply"]),
    **dict.fromkeys(["down", "dead", "per_model", "up_front", "thinks"], False),
    **{"retired": [], "replies": [], "rate_headers": True, "minute_s": 60, "fault_rate": 0, "seed": 0, "latency_s": 0},
    **{"streams": "served", "gateway_s": None, "cut_every": None, "cut_by": "drop", "cached_share": 0},
    **{"context": None, "overflow": "refuse", "output_limit": None, "slots": None, "batch_file_polls": 0},
    "answers": {},
    "listed": [],
    "quota_refusal": None,
    **{"batch_s": 0, "batch_share": 1, "batch_expires": False, "batch_queue": None, "batch_faults": {}},
}
SCRIPT_FIELDS = {"status", "headers", "body", "text", "times", "hang", "huge", "drop", "chunks", "pause_s"}
