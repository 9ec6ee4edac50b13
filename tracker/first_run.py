"""Shares the first run's compiling with two more processes, since numba compiles on one core.

While this process compiles the detector and the landmark model, they put the kernels that follow
in the cache. Nothing waits for them: what is not there in time is compiled here too.
"""

import atexit
import contextlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, cast

import numba

from tracker.pose.fitting import fit_head
from tracker.version import __version__

PROGRAM, PARTS = "tracker.tracking.warm_up", ("track", "face")


def compile_ahead() -> None:
    """Start the processes, if this is the first run with this cache and there is a second core."""
    cache = cast(Any, fit_head).cache
    # In a frozen program, or one that embeds Python, the executable is that program.
    if not (cache and Path(sys.executable or "").name.lower().startswith("python")):
        return
    claim = cache.folder / f"run-{__version__}-{numba.__version__}-{sys.implementation.cache_tag}"
    with contextlib.suppress(OSError):
        claim.touch(exist_ok=False)  # so that of many workers, one alone goes on
        import joblib  # slow to import, but it knows a container's limits

        if joblib.cpu_count() > 1:
            for part in PARTS:
                atexit.register(_stop, _start(part), claim, os.getpid())


def _start(part: str) -> subprocess.Popen[bytes]:
    places = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", PROGRAM, part],
        env=os.environ | places | {"NUMBA_CACHE_DIR": cast(Any, numba.config).CACHE_DIR},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _stop(process: subprocess.Popen[bytes], claim: Path, parent: int) -> None:
    """End it with this process. If it had not finished, the next run is a first run again."""
    if os.getpid() != parent:  # a forked child inherits what is to be done at exit
        return
    if process.poll() is None:
        process.kill()
        process.wait()
        with contextlib.suppress(OSError):
            claim.unlink()
