"""The engine goes away, as far as one service can tell: it is reached through a relay that the test cuts."""

import contextlib
import os
import select
import socket
import socketserver
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.images import base_image
from tests.sandbox.service import containers, running_service
from tests.support import missing, wait_until

ENGINE = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as engine:
            engine.connect(ENGINE)
            other_end = {self.request: engine, engine: self.request}
            while not self.server.cut.is_set():
                for end in select.select(list(other_end), [], [], 0.05)[0]:
                    if not (data := end.recv(65536)):
                        return
                    other_end[end].sendall(data)


@contextlib.contextmanager
def relay_to_the_engine():
    with tempfile.TemporaryDirectory() as folder, socketserver.ThreadingUnixStreamServer(f"{folder}/s", Relay) as relay:
        relay.cut = threading.Event()
        threading.Thread(target=relay.serve_forever, args=[0.05]).start()
        try:
            yield f"unix://{folder}/s", relay.cut
        finally:
            relay.cut.set()
            relay.shutdown()


def test_an_engine_outage_is_a_fault_of_the_sandbox_and_passes():
    base_image()
    if not ENGINE.startswith("/"):
        missing("the engine is not on a Unix socket")
    with (
        relay_to_the_engine() as (address, cut),
        running_service("docker", "--max-boxes", "1", environment={"DOCKER_HOST": address}) as sandbox,
        ThreadPoolExecutor() as threads,
    ):
        label = sandbox.container_label()
        response = threads.submit(sandbox.post, "import time\ntime.sleep(100)")
        wait_until(sandbox.programs)
        cut.set()
        assert response.result().status_code == 503
        assert sandbox.http.get("/health").status_code == 503
        cut.clear()
        wait_until(lambda: sandbox.http.get("/health").status_code == 200)
        assert sandbox.result("answer = 1") == "1"
    wait_until(lambda: not containers(label))
