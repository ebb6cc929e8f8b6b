"""Keeping a process of many threads small."""

import ctypes

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def keep_heap_small() -> None:
    """Left alone, glibc gives each thread a heap, and keeps each one's largest freed block."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 128 << 10)
