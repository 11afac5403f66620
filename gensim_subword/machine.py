"""What this process may use of the machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# By controller, in versions 2 and 1: the files of the cap and the use, and the entries for cache.
_CGROUP_NAMES = {
    "": ("memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}
_NOT_WORTH_ASKING = 1 << 20


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def require_memory(size: int, purpose: str, remedy: str) -> None:
    """Refuse now what would otherwise be killed later, as its pages are first written."""
    if size < _NOT_WORTH_ASKING:
        return
    room = min([psutil.virtual_memory().available, *_under_ulimits(), *_under_cgroups()])
    if size > room:
        raise MemoryError(
            f"{purpose} needs {size / 1e9:,.2f} GB, and {max(room, 0) / 1e9:,.2f} GB is available. "
            f"{remedy}"
        )


def _under_ulimits() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken


def _under_cgroups() -> Iterator[int]:
    """A container's cap is invisible in the machine's own figures."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controller, name = line.split(":", 2)
        if controller not in _CGROUP_NAMES:
            continue
        cap, use, cache = _CGROUP_NAMES[controller]
        for group in Path(name), *Path(name).parents:
            folder = _CGROUPS / controller / group.relative_to("/")
            with suppress(OSError, ValueError):  # no such group is visible, or its cap is "max"
                left = int((folder / cap).read_text()) - int((folder / use).read_text())
                entries = map(str.split, (folder / "memory.stat").read_text().splitlines())
                yield left + sum(int(size) for entry, size in entries if entry in cache)
