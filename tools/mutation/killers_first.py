"""A pytest plugin that makes mutmut's runs several times faster.

mutmut runs the tests once, then forks for each mutant and starts pytest again, which takes far
longer than the one test that fails. So the fork first calls the tests that it already has in
memory, beginning with those that killed the module's last mutants. pytest starts as usual only
if they all pass and some other test, which needs a fixture, reaches the mutant too.
"""

import gc
import inspect
import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis.strategies import text

_calls = {}


@given(text())
def _warm_up(_):
    """Hypothesis first reads all the source. Charged to a test, that stretches its timeout."""


def pytest_collection_finish(session):
    _warm_up()
    for item in session.items:
        arguments = item.callspec.params if hasattr(item, "callspec") else {}
        needs_fixture = inspect.signature(item.obj).parameters.keys() - arguments.keys()
        if not needs_fixture:
            _calls[item.nodeid] = partial(item.obj, **arguments)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(args):
    module, is_mutant, _ = os.environ.get("MUTANT_UNDER_TEST", "").rpartition(".x")
    if not is_mutant:
        return
    # This short-lived fork would otherwise scan, and so copy, every mutant's code.
    gc.disable()
    memory = Path(f"{module}.killers")
    killers = memory.read_text().splitlines()[::-1] if memory.exists() else []
    reaching = _calls.keys() & args
    for test in filter(reaching.__contains__, dict.fromkeys([*killers, *args])):
        try:
            _calls[test]()
        except (Exception, pytest.fail.Exception):
            with memory.open("a") as file:
                print(test, file=file)
            os._exit(pytest.ExitCode.TESTS_FAILED)
    if reaching and len(reaching) == sum("::" in each for each in args):
        os._exit(pytest.ExitCode.OK)
