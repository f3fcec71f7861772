"""`runner RESULTS [PATTERN...]`: one mutmut run, then the control, with their exit codes as JSON.

mutmut takes over its process's output and imports, so this is a process of its own.
"""

import json
import sys
from fnmatch import fnmatch
from pathlib import Path

from mutmut.__main__ import run
from mutmut.configuration import config
from mutmut.state import state
from mutmut.workers.isolation import get_mutant_runner

from tools.mutation.selection import SOURCE, module_of

CONTROL = "control.x_nothing__mutmut_0"
"""No function answers to this name, so the code runs unmutated."""


def main(results, patterns):

    modules = {module_of(pattern) for pattern in patterns}
    config().only_mutate = [f"{SOURCE / module.replace('.', '/')}.py" for module in modules]
    run(patterns, standalone_mode=False)
    codes = {
        name: code
        for file in sorted(config().mutants_dir.rglob("*.py.meta"))
        for name, code in json.loads(file.read_text())["exit_code_by_key"].items()
        if not patterns or any(fnmatch(name, pattern) for pattern in patterns)
    }
    results.write_text(json.dumps({"codes": codes, "control": _control(codes)}))


def _control(mutants):
    """Treat unmutated code as a mutant that every test of these mutants reaches."""

    functions = {name.partition("__mutmut_")[0] for name in mutants}
    tests = {test for each in functions for test in state().tests_by_mangled_function_name[each]}
    seconds = sum(state().duration_by_test[test] for test in tests)
    runner = get_mutant_runner(1)
    runner.startup()
    runner.submit(CONTROL, sorted(tests), cpu_time_limit=600, estimated_time=seconds)
    return runner.wait_for_result().exit_code


main(Path(sys.argv[1]), sys.argv[2:])
