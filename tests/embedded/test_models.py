import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from orchestrator.embedded import llama
from orchestrator.embedded.conversion import rotary_row_order
from orchestrator.embedded.model_ids import DEFAULT_MODELS
from orchestrator.embedded.models import LlamaServer, prepare_model, resolve_model, serve_model
from orchestrator.embedded.services import stop_services
from orchestrator.errors import InputError, ServiceError
from tests.embedded.commands import has_ended, process_of
from tests.support import downloads_needed, wait_until

HOLD_MODEL = """
import json, sys
from orchestrator.embedded.models import serve_model
with serve_model(sys.argv[1]) as server:
    print(json.dumps(vars(server)), flush=True)
    sys.stdin.read()
"""
HUB_FILES = {
    "/owner/repo/resolve/main/q4/big-00001-of-00002.gguf": b"GGUF one",
    "/owner/repo/resolve/main/q4/big-00002-of-00002.gguf": b"GGUF two",
}


@pytest.fixture(scope="session")
def model():
    with downloads_needed():
        prepare_model(DEFAULT_MODELS["smollm2-135m"])
    return DEFAULT_MODELS["smollm2-135m"]


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content = HUB_FILES.get(self.path, b"")
        self.send_response(200 if content else 404)
        if not content:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", len(content))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(HUB_FILES.get(self.path, b""))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("INFERSWEEP_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.fixture
def llama_on_path(monkeypatch):
    with downloads_needed():
        monkeypatch.setenv("PATH", f"{llama.program().parent}{os.pathsep}{os.environ['PATH']}")


def chat(server, question="What is the capital of France?", key=None, max_tokens=7):
    body = {"messages": [{"role": "user", "content": question}], "temperature": 0, "max_tokens": max_tokens}
    headers = {"Authorization": f"Bearer {key or server.api_key}"}
    return httpx.post(f"{server.base_url}/chat/completions", json=body, headers=headers, timeout=200, trust_env=False)


@pytest.mark.slow
@pytest.mark.parametrize("system_programs", ["1", "0"], ids=["best build", "conda-forge"])
def test_a_converted_model_answers_sensibly_and_only_to_the_key(home, model, monkeypatch, system_programs):
    monkeypatch.setenv("INFERSWEEP_SYSTEM_PROGRAMS", system_programs)
    with downloads_needed():
        llama.program()
    with serve_model(model) as server:
        with ThreadPoolExecutor() as pool:
            france, japan = pool.map(lambda land: chat(server, f"What is the capital of {land}?"), ["France", "Japan"])
        assert "Paris" in france.json()["choices"][0]["message"]["content"]
        assert "Tokyo" in japan.json()["choices"][0]["message"]["content"]
        assert chat(server, max_tokens=1).json()["usage"]["prompt_tokens_details"]["cached_tokens"] > 20
        assert chat(server, key="wrong").status_code == 401
        process = process_of(home, "SmolLM2*")
        assert server.api_key not in " ".join(process.cmdline()) + repr(server)
        assert {listener.laddr.ip for listener in process.net_connections()} == {"127.0.0.1"}
        assert stop_services() is True
        assert has_ended(process)


def test_the_settings_bound_the_context_and_turn_the_prompt_cache_off(home, model, monkeypatch):
    monkeypatch.setenv("INFERSWEEP_LOCAL_CONTEXT", "256")
    monkeypatch.setenv("INFERSWEEP_LOCAL_EXACT", "1")
    with serve_model(model) as server:
        assert chat(server, "word " * 300).status_code == 400
        usages = [chat(server, max_tokens=1).json()["usage"] for _ in range(2)]
        assert usages[1]["prompt_tokens_details"]["cached_tokens"] == 0
    monkeypatch.setenv("INFERSWEEP_LOCAL_CONTEXT", "8k")
    with pytest.raises(InputError, match="INFERSWEEP_LOCAL_CONTEXT"), serve_model(model):
        pass


def test_processes_share_a_server_which_stops_after_the_last(home, model, start_command, monkeypatch):
    monkeypatch.setenv("INFERSWEEP_LINGER_S", "0")
    other = start_command(HOLD_MODEL, model)
    with serve_model(model) as server:
        assert LlamaServer(**other.report()) == server
        processes = [process_of(home, "SmolLM2*"), process_of(home, "supervisor")]
    other.kill()
    wait_until(lambda: all(map(has_ended, processes)))


@pytest.mark.parametrize("victim", ["SmolLM2*", "supervisor"])
def test_a_thread_whose_server_was_killed_enters_again_and_no_orphan_is_left(home, model, victim):
    def lose_and_enter_again():
        with serve_model(model):
            process = process_of(home, "SmolLM2*")
            process_of(home, victim).kill()
            wait_until(lambda: has_ended(process))
        with serve_model(model) as server:
            return chat(server, max_tokens=1).status_code

    with ThreadPoolExecutor() as pool:
        assert pool.submit(lose_and_enter_again).result() == 200


def test_a_damaged_file_is_reported_with_the_servers_reason(home, llama_on_path, tmp_path):
    damaged = tmp_path / "damaged model.gguf"
    damaged.write_bytes(b"GGUF" + bytes(100))
    with pytest.raises(ServiceError, match=r"damaged_model.* did not start: .*model"), serve_model(str(damaged)):
        pass


def test_every_part_of_a_hub_model_is_fetched_once(llama_on_path, hub, tmp_path):
    prepare_model("owner/repo/q4/big-00002-of-00002.gguf")
    parts = sorted(tmp_path.glob("cache/models/*/*.gguf"))
    assert [part.read_bytes() for part in parts] == list(HUB_FILES.values())
    with pytest.raises(ServiceError, match=r"^Cannot fetch owner/repo/absent\.gguf from Hugging Face: .*404.*path\.$"):
        prepare_model("owner/repo/absent.gguf")
    hub.shutdown()
    hub.server_close()
    prepare_model("owner/repo/q4/big-00002-of-00002.gguf")


def test_ids_resolve_offline_and_a_file_on_disk_wins_over_the_hub(tmp_path):
    file = tmp_path / "a/b/model.gguf"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"GGUF")
    for model_id in ("./a/b/model.gguf", "a/b/model.gguf", str(file)):
        assert resolve_model(model_id, tmp_path) == str(file)
    for model_id in ("a/b/other.gguf", "owner/repo", *DEFAULT_MODELS.values()):
        assert resolve_model(model_id, tmp_path) == model_id


@pytest.mark.parametrize(
    ("model_id", "cause"),
    [
        ("repo", "owner/repo/file.gguf"),
        ("./", "has no weights"),
        ("", "not a model"),
        ("./absent.gguf", "no model file"),
        ("owner/repo/../../x.gguf", "no model file"),
        ("pointer.gguf", "not a GGUF file"),
        ("~no-such-user/x.gguf", "Cannot read"),
        ("./" + "x" * 300 + ".gguf", "Cannot read|no model file"),
        ("a\0.gguf", "no NUL"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_id_is_refused_with_its_cause(tmp_path, model_id, cause):
    (tmp_path / "pointer.gguf").write_text("version 1")
    with pytest.raises(InputError, match=cause):
        resolve_model(model_id, tmp_path)


def test_rotary_partners_become_neighbours_within_each_head():
    assert rotary_row_order(rows=8, head_size=4) == [0, 2, 1, 3, 4, 6, 5, 7]
