"""Short, stable names for texts and URLs. They are stored, so the method must not change."""

from hashlib import blake2b


def digest(*parts: object, size: int = 16) -> str:
    return blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=size).hexdigest()
