"""The child process behind `programs.install`. Arguments: the prefix, the download folder, then the specs."""

import asyncio
import os
import signal
import sys
from pathlib import Path

import rattler
from rich.console import Console

from orchestrator.embedded.children import report_failure


async def install(prefix: Path, downloads: Path, specs: list[str]) -> None:
    with Console(stderr=True).status("Reading conda-forge's index"):
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
    await rattler.install(records, target_prefix=prefix, cache_dir=downloads / "packages", show_progress=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    prefix, downloads, *specs = sys.argv[1:]
    status = 0
    try:
        asyncio.run(install(Path(prefix), Path(downloads), specs))
    except Exception as error:  # py-rattler's errors share no other base
        report_failure(error)
        status = 1
    # py-rattler's threads can crash an interpreter that is shutting down under them.
    os._exit(status)


if __name__ == "__main__":
    main()
