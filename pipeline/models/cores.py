"""How many cores this process may use."""

from functools import cache


@cache
def usable_cores() -> int:
    """Unlike `os.cpu_count`, it respects CPU affinity and a container's quota."""
    from loky import cpu_count

    return int(cpu_count())
