"""How soon to call again after failures."""


def backoff(failures: int, first: float, longest: float, chance: float) -> float:
    """A delay that doubles with each failure. `chance`, from 0 to 1, keeps callers apart."""
    return min(first * 2.0 ** min(failures - 1, 32), longest) * (1 + chance) / 2
