"""What this process may use of the machine."""

import os

import psutil


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def require_memory(size: int, purpose: str, remedy: str) -> None:
    """Refuse now what would otherwise be killed later, as its pages are first written."""
    available = psutil.virtual_memory().available
    if size > available:
        raise MemoryError(
            f"{purpose} needs {size / 1e9:,.1f} GB, and {available / 1e9:,.1f} GB is available. "
            f"{remedy}"
        )
