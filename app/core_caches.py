"""Empties the core's caches, so that nothing of a deleted object stays in memory."""

import sys


def empty_core_caches() -> None:
    """Each is the `_remembered` of a module. Emptying one changes no result."""
    for name, module in list(sys.modules.items()):
        if name.startswith("stoker.core.") and hasattr(module, "_remembered"):
            module._remembered.cache_clear()
