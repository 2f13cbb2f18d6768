"""The worker process. Users start it with `orchestrator worker`, which checks these arguments."""

import argparse
import asyncio
import gc
import logging
import os
import resource
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import uvloop
from prometheus_client import start_http_server

from orchestrator.embedded.services import Services, open_services
from orchestrator.errors import InfersweepError, ServiceError
from orchestrator.logs import configure_logging
from orchestrator.store.database import connect
from workers.recorder import announcements
from workers.worker import Options, Worker

_BLOCKING_THREADS = 16
_OPEN_FILES = 65_536

log = logging.getLogger("workers")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m workers")
    parser.add_argument("--account", action="append", default=[])
    parser.add_argument("--concurrency", type=int)
    parser.add_argument("--metrics-host", default="127.0.0.1")
    parser.add_argument("--metrics-port", type=int)
    parser.add_argument("--only-sweep", type=int)
    parser.add_argument("--child", action="store_true", help="log only trouble, and drain when standard input closes")
    return parser.parse_args()


async def _work(services: Services, arguments: argparse.Namespace) -> None:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_BLOCKING_THREADS))
    worker = Worker(services, Options(arguments.account, arguments.only_sweep, arguments.concurrency))

    def on_interrupt() -> None:
        loop.add_signal_handler(signal.SIGINT, os._exit, 128 + signal.SIGINT)  # a second one does not wait
        worker.drain()

    def drain_once_orphaned() -> None:
        os.read(sys.stdin.fileno(), 1)
        loop.call_soon_threadsafe(worker.drain)

    loop.add_signal_handler(signal.SIGTERM, worker.drain)
    loop.add_signal_handler(signal.SIGINT, on_interrupt)
    if arguments.child:
        threading.Thread(target=drain_once_orphaned, daemon=True).start()
    log.info("The worker has started.")
    try:
        await worker.run()
    except BaseException:
        log.exception("The worker has crashed.")
        os._exit(1)
    log.info("The worker has stopped.")
    os._exit(0)  # a download or a model in another thread is not worth waiting for


def _serve_metrics(host: str, port: int) -> None:
    try:
        start_http_server(port, host)
    except OSError as error:
        raise ServiceError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from None


def main() -> int:
    arguments = _arguments()
    configure_logging(logging.WARNING if arguments.child else logging.INFO)
    announcements.disabled = arguments.child  # the command that started it says the same, with more
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # a socket for each call in flight
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    # Calls in flight outlive many young collections, and scanning them each time is a tenth of a job's cost.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    try:
        with open_services() as services:
            connect(services.database_url).close()
            if arguments.metrics_port is not None:
                _serve_metrics(arguments.metrics_host, arguments.metrics_port)
            uvloop.run(_work(services, arguments))
    except InfersweepError as error:
        log.error("%s", error)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
