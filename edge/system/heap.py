"""Keeping glibc from hoarding memory, of which a Pi Zero has little."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def keep_heap_small() -> None:
    """Left alone, glibc gives each thread a heap, and keeps each one's largest freed block."""
    _call("mallopt", _M_ARENA_MAX, 1)
    _call("mallopt", _M_MMAP_THRESHOLD, 128 << 10)


def give_back_freed_memory() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def die_first_if_memory_runs_out() -> None:
    """So that Linux does not pick the process that holds the relay."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
