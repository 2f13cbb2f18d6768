"""The plug-in of docs/plugins.md, installed as a package would be, against a server that speaks only its dialect."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.engine import plugins
from tests.engine.rig import key_of, question
from tests.support import wait_until

ANSWER = {"output": "<think>Her sister?</think>Ann is Bob's aunt.", "stop": "end", "tokens": 9}


class Acme(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, self.headers["X-Acme-Key"], request))
        scripted = [reply for words, reply in self.server.replies.items() if words in request["prompt"]]
        body = json.dumps(scripted[0] if scripted else ANSWER).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def acme():
    with ThreadingHTTPServer(("127.0.0.1", 0), Acme) as server:
        server.calls, server.replies = [], {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def install(rig, changes=""):
    """Returns the environment as it was, without the plug-in."""
    return plugins.install(rig, "acme", f"{plugins.documented('plugins.md', provider=True)}\n{changes}")


def sweep(rig, acme, jobs, **fields):
    rig.questions(jobs, answer=lambda number: "aunt")
    url = f"http://127.0.0.1:{acme.server_port}/v2"
    return rig.sweep(accounts={"a": rig.account(provider="acme", base_url=url, limits={"concurrency": 2})}, **fields)


def errors(rig):
    return [row["error"] for row in rig.query("select error from jobs where state = 'failed' order by position")]


def test_a_plug_in_adds_a_provider_and_its_dialect(rig, acme):
    install(rig)
    acme.replies = {question(1): {"output": "Ann is", "stop": "length", "tokens": "many"}}
    rig.command("run", sweep(rig, acme, 4, params={"max_tokens": 50}))
    seen = [(path, key, request["engine"], request["options"]["max_tokens"]) for path, key, request in acme.calls]
    assert seen == [("/v2/generate", key_of("a"), "m", 50)] * 4
    stored = """select response, reasoning, outcome, truncated, output_tokens
                from jobs join replies on job = id order by response"""
    assert [tuple(row.values()) for row in rig.query(stored)] == [
        ("Ann is", None, "truncated", True, None),
        *[("Ann is Bob's aunt.", "Her sister?", "exact", False, 9)] * 3,
    ]


def test_a_reply_that_breaks_the_dialect_fails_its_job_with_the_cause_and_is_bought_once(rig, acme):
    install(rig)
    acme.replies = {question(1): 7, question(2): {"output": ["aunt"]}}
    path = sweep(rig, acme, 6)
    rig.workers()
    rig.command("enqueue", path)
    status = rig.finish()
    assert (status.done, status.failed, len(acme.calls)) == (4, 2, 6)
    assert all(error.startswith("The dialect 'acme' could not read the reply. TypeError") for error in errors(rig))


@pytest.mark.parametrize("part", ["path", "body", "read"])
@pytest.mark.slow
def test_a_dialect_that_always_raises_stops_the_model_early_and_not_the_worker(rig, acme, part):
    install(rig, f"def broken(*_): raise SystemExit('no {key_of('a')}')\nDIALECT = replace(DIALECT, {part}=broken)")
    (worker,) = rig.workers()
    rig.command("enqueue", sweep(rig, acme, 200))
    status = rig.wait_for(lambda status: status.state == "blocked")
    assert (status.done, worker.poll()) == (0, None)
    assert errors(rig)
    assert all(error.endswith("SystemExit: no [key]") for error in errors(rig))
    assert len(acme.calls) <= (20 if part == "read" else 0)


@pytest.mark.slow
def test_a_worker_without_the_plug_in_skips_its_account_and_feeds_one_that_has_it(rig, acme):
    without = install(rig)
    path = sweep(rig, acme, 5)
    rig.command("enqueue", path)
    with_plugin, rig.environment = rig.environment, without
    assert "Unknown provider 'acme'" in rig.command("enqueue", path, expect=2).stderr

    rig.workers()
    rig.enqueue(rig.sweep(name="other", accounts={"b": rig.account("b")}))
    assert rig.finish("other").done == 5  # so this worker is the feeder
    missing = "No plug-in on this machine offers the provider 'acme'."
    wait_until(lambda: missing in rig.log.read_text())
    assert missing in rig.command("accounts").stdout
    assert "the plug-in that offers its provider, 'acme'" in rig.command("status", "s").stdout
    assert not acme.calls

    rig.environment = with_plugin
    rig.workers()
    assert rig.finish().done == 5
    assert rig.log.read_text().count(missing) == 1
    rig.environment = without
    assert len(rig.exported()) == 5
    rig.command("results", "s")


@pytest.mark.parametrize(
    ("field", "message"),
    [("dialect='acne'", "offers the dialect 'acne' of 'acme'"), ("day_zone='Mars'", "unknown `day_zone`, 'Mars'")],
)
def test_a_provider_that_cannot_work_is_refused_with_the_sweep_file(rig, acme, field, message):
    install(rig, f"ACME = replace(ACME, {field})")
    assert message in rig.command("enqueue", sweep(rig, acme, 1), expect=2).stderr
