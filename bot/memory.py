"""Keeps a process that runs for months from hoarding the memory that it has freed."""

import ctypes
import platform

# mallopt(3)'s M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_OPTIONS = {-1: 8 << 20, -3: 4 << 20, -8: 2}


def give_back_freed_memory() -> None:
    """Left alone, glibc keeps every large array that a thread frees, in a separate pool for each thread."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in _OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)
