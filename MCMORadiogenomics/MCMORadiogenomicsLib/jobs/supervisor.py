"""Run `mcmo` until it ends or standard input closes, then leave no process and no temporary file.

PythonSlicer is a launcher that passes no signal on, so killing it would leave Python running.
It does pass standard input on, and that closes on Cancel and whenever Slicer ends, even by a crash.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from mcmo.base import remove_drafts

from ..carried import useCarriedPackages

GRACE_SECONDS = 3
CRASHED = 70


def main(arguments: list[str]) -> int:
    if useCarriedPackages():  # the whole path, as PYTHONPATH alone would put them first
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    with tempfile.TemporaryDirectory(prefix="mcmo-", ignore_cleanup_errors=True) as scratch:
        child = subprocess.Popen(
            [sys.executable, "-m", "mcmo", *arguments],
            stdin=subprocess.DEVNULL,
            env=os.environ | dict.fromkeys(("TMPDIR", "JOBLIB_TEMP_FOLDER"), scratch),
            start_new_session=True,
        )
        threading.Thread(target=_stopWhenInputCloses, args=(child,), daemon=True).start()
        status = child.wait()
        _endWorkers(child.pid)
    if status:
        _removeDrafts(arguments, child.pid)
    return status if status >= 0 else CRASHED


def _stopWhenInputCloses(child: "subprocess.Popen[bytes]") -> None:
    os.read(sys.stdin.fileno(), 1)
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(child.pid)], capture_output=True, check=False)
    else:
        child.terminate()
        time.sleep(GRACE_SECONDS)
    child.kill()  # if it still runs; its workers then end by themselves


def _endWorkers(group: int) -> None:
    """Politely first, so that joblib's resource tracker can still remove its semaphores."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            for _ in range(20):
                os.killpg(group, signal.SIGTERM)
                time.sleep(0.025)
            os.killpg(group, signal.SIGKILL)


def _removeDrafts(arguments: list[str], processId: int) -> None:
    """A process that is killed outright leaves the file that it was writing beside that file's place."""
    for argument in arguments:
        path = Path(argument.partition("=")[2] if argument.startswith("--") else argument)
        with suppress(OSError):
            remove_drafts(path if path.is_dir() else path.parent, processId)


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))  # a thread is still reading standard input, which can block a normal exit
