"""The command that runs the same work through each peer.

The work is a JSON Lines file of `question` and `answer`. Every peer sends each question as one user message, with 512
calls in flight, compares the reply's last word with the answer, and stores each reply under the scratch folder. The
last line that it prints is JSON: {"jobs": ..., "correct": ...}.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENTS = HERE.parent / ".peers"
IN_FLIGHT = 512


@dataclass(frozen=True)
class Peer:
    script: str
    environment: str
    flags: tuple[str, ...] = ()


PEERS = {
    "aiohttp": Peer("run_aiohttp.py", "aiohttp"),
    "lm-eval": Peer("run_lm_eval.py", "lm-eval"),
    "lm-eval-cache": Peer("run_lm_eval.py", "lm-eval", ("--cache",)),
    "inspect": Peer("run_inspect.py", "inspect"),
}
REQUIREMENTS = {
    "aiohttp": ("aiohttp==3.14.5", "orjson==3.13.0", "uvloop==0.24.0"),
    "lm-eval": ("lm-eval[api]==0.4.13",),
    "inspect": ("inspect-ai==0.3.298", "openai==3.76.1"),
}


def command(peer: str, work_file: Path, base_url: str, scratch_dir: Path) -> list[str]:
    """Installs the peer on first use, so call this before any clock starts, and once for each run.

    Each command gets a folder of its own under `scratch_dir`: a cache left by an earlier run would spare it its calls.
    """
    chosen = PEERS[peer]
    python = _installed(chosen.environment)
    Path(scratch_dir).mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{peer}-", dir=scratch_dir)).absolute()
    arguments = [Path(work_file).absolute(), base_url, folder, IN_FLIGHT, *chosen.flags]
    return [str(part) for part in (python, HERE / chosen.script, *arguments)]


def _installed(environment: str) -> Path:
    folder = ENVIRONMENTS / environment
    python, stamp, wanted = folder / "bin" / "python", folder / "installed.txt", REQUIREMENTS[environment]
    if not stamp.exists() or tuple(stamp.read_text().split()) != wanted:
        print(f"Installing {' '.join(wanted)} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True, stdout=sys.stderr)
        stamp.write_text("\n".join(wanted))
    return python
