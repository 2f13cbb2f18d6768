"""`python -S -m runner SETTINGS`, as `sandbox.boxes.runner_arguments` spells it."""

import json
import os
import site
import sys

from .lockdown import lock_runner
from .protocol import SCRATCH_FOLDERS, Limits
from .supervisor import Supervisor


def main() -> None:
    settings = json.loads(sys.argv.pop())
    lock_runner(settings["user_id"])
    os.chdir(SCRATCH_FOLDERS[0])
    site.setquit()  # exit() and quit(), which -S leaves out
    # Made once, for the forks: what a program printed before it was killed is then kept.
    sys.stdout.reconfigure(line_buffering=True, errors="replace")  # type: ignore[union-attr]
    Supervisor(Limits(*settings["limits"]), count_processes=settings["count_processes"]).serve()


if __name__ == "__main__":
    main()
