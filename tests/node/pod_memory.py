"""The memory that the node's pods really use, read from /proc because the node has no cgroups.

A pod's figure is its JVM's peak resident memory, which the kernel keeps between samples too, plus
the proportional set size (PSS) of its other processes. PSS counts a page that forked Python workers
share only once. Files that are cached and not mapped are left out, since a cgroup at its limit
drops them.
"""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

_PROC = Path("/proc")
_INTERVAL = 0.25


@contextmanager
def peaks_of_pods(node):
    """Each pod's peak in MiB by its host name. It is complete when the block ends."""
    peaks, done = Counter(), threading.Event()
    users = (_PROC / str(node.pid) / "ns/user").readlink()

    def watch(peaks):
        while not done.wait(_INTERVAL):
            peaks |= _sample(users)

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch, peaks)
        try:
            yield peaks
        finally:
            done.set()
            watching.result()


def _sample(users):
    jvms, others = Counter(), Counter()
    for process in _PROC.glob("[0-9]*"):
        # A process can end at any moment, and some of the machine's own cannot be read.
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            if (process / "ns/user").readlink() != users or not (pod := _host_name(process)):
                continue
            if (process / "exe").readlink().name == "java":
                # Not a sum: a child of the JVM shows the JVM's memory until it calls exec.
                jvms[pod] = max(jvms[pod], _mebibytes(process / "status", "VmHWM"))
            else:
                others[pod] += _mebibytes(process / "smaps_rollup", "Pss")
    return jvms + others


def _host_name(process):
    found = re.search(rb"(?:^|\0)HOSTNAME=([^\0]+)", (process / "environ").read_bytes())
    return found and found[1].decode()


def _mebibytes(file, field):
    """A process that is exiting has no such line."""
    found = re.search(rf"^{field}:\s+(\d+) kB", file.read_text(), re.MULTILINE)
    return int(found[1]) / 1024 if found else 0
