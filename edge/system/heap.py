"""Keeping glibc from hoarding memory, of which a Pi Zero has little."""

import ctypes
import sys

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
