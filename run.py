#!/usr/bin/env python3
"""Set up the course in .venv and start it. Needs only Python 3.11 or later.

python3 run.py              open the lessons
python3 run.py test [...]   run every test; the rest goes to pytest
python3 run.py COMMAND      any gdalib command, such as `present 4` or `--help`
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
STATE = VENV / "gdalib-state"  # What is installed, or UNFINISHED while that is changing.
UNFINISHED = "unfinished"


def succeeds(*command: object, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call([str(word) for word in command], cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def set_up(extras: str) -> None:
    """Install gdalib with these extras, unless that has been done for this pyproject.toml and folder."""
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest() + extras
    state = STATE.read_text() if STATE.exists() else ""
    if state.startswith(wanted) and succeeds(PYTHON, "-c", "import gdalib, jupyter_core", quiet=True):
        return
    print("Setting up in .venv. This needs the network and a few minutes, once.", flush=True)
    if state == UNFINISHED or not succeeds(PYTHON, "-m", "pip", "--version", quiet=True):
        state = UNFINISHED  # A half-installed package can look whole to pip, so start afresh.
        if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
            sys.exit("Could not make .venv: see above. On Debian or Ubuntu, install python3-venv first.")
    STATE.write_text(UNFINISHED)
    if not succeeds(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-e", "." + extras):
        STATE.write_text(state)  # When pip gives up, what was installed before still works.
        sys.exit("The install failed: see pip's reason above. Check the network, then run this again.")
    STATE.write_text(wanted)


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"gdalib needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = words[:1] == ["test"]
    try:
        set_up("[test]" if testing else "")
    except KeyboardInterrupt:
        sys.exit("\nThe set-up was interrupted. Run this again to finish it.")
    except OSError as error:
        sys.exit(f"Could not set up in {VENV}: {error.strerror}.")
    os.environ["PATH"] = str(BIN) + os.pathsep + os.environ.get("PATH", "")
    if testing:
        os.chdir(ROOT)
    else:
        os.environ.setdefault("GDALIB_WORK", str(ROOT / "my-work"))
    command = [str(PYTHON), "-P", "-m", *(["pytest", *words[1:]] if testing else ["gdalib", *words])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    child = subprocess.Popen(command)  # Windows has no exec.
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:  # The child had it too, and decides what to do.
            continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
