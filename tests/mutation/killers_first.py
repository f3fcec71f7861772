"""A pytest plugin for mutmut's runs: try first the tests that killed the module's last mutants.

Only the order changes. A mutant survives only once every test that reaches it has passed.
"""

import gc
import os
from pathlib import Path

import pytest

_REMEMBERED = 6


def _memory():
    module, separator, _ = os.environ.get("MUTANT_UNDER_TEST", "").rpartition(".x")
    return Path(f"{module}.killers") if separator else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session):
    """Collecting hundreds of tests takes longer than running the one that fails, so put it off."""
    if not _memory():
        return None
    # This short-lived fork would otherwise scan, and so copy, every mutant's code.
    gc.disable()
    return True


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    if not (memory := _memory()):
        return None
    tests = session.config.args
    killers = reversed(memory.read_text().splitlines()) if memory.exists() else ()
    likely = [test for test in dict.fromkeys(killers) if test in tests][:_REMEMBERED]
    rest = [test for test in tests if test not in likely]
    for batch in filter(None, [*([test] for test in likely), rest]):
        for item in session.perform_collect(batch):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            if session.testsfailed:
                with memory.open("a") as file:
                    print(item.nodeid, file=file)
                return True
    return True
