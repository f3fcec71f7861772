"""`make mutate`: mutmut on the core, a score for each module, and a verdict.

Arguments name modules (`retry`, `submission.gang`), or `policies` for those that allow no survivor.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

POLICIES = (
    "application.executor_cap",
    "application.executor_id",
    "application.executor_tracking",
    "application.lifecycle",
    "application.readiness",
    "application.requeue",
    "application.retry",
    "schedule.lifecycle",
    "application.teardown",
)
BAR = 0.95
MUTANTS = Path("mutants")
CORE = MUTANTS / "src/stoker/core"
# A test failed, or the tests never ended. Anything else, such as having no test, is surviving.
KILLED = (1, 24, -24, 36, 152)


def scores(chosen):
    for file in sorted(CORE.rglob("*.py.meta")):
        module = ".".join(file.relative_to(CORE).parts).removesuffix(".py.meta")
        verdicts = json.loads(file.read_text())["exit_code_by_key"]
        if verdicts and (module in chosen or not chosen):
            yield module, len(verdicts), [k for k, code in verdicts.items() if code not in KILLED]


def main(arguments):
    chosen = [name for each in arguments for name in (POLICIES if each == "policies" else [each])]
    # mutmut keeps its verdicts when only a constant has changed.
    shutil.rmtree(MUTANTS, ignore_errors=True)
    mutmut = Path(sys.executable).with_name("mutmut")
    patterns = [f"stoker.core.{module}.x*" for module in chosen]
    ran = subprocess.run([mutmut, "run", *patterns], capture_output=True, text=True)
    found = list(scores(chosen))
    if ran.returncode or not found or set(chosen) - {module for module, _, _ in found}:
        sys.exit(
            f"mutmut did not test {chosen or 'the core'}:\n{(ran.stdout + ran.stderr)[-3000:]}"
        )
    for module, total, survivors in found:
        print(
            f"{module:34}{total - len(survivors):5} of {total:4}{1 - len(survivors) / total:8.1%}"
        )
    failed = False
    for title, bar, group in (
        ("policies", 1, [each for each in found if each[0] in POLICIES]),
        ("the rest", BAR, [each for each in found if each[0] not in POLICIES]),
    ):
        if total := sum(count for _, count, _ in group):
            survivors = [name for _, _, names in group for name in names]
            score = 1 - len(survivors) / total
            print(
                f"{title}: {total - len(survivors)} of {total} killed, {score:.1%}; bar {bar:.0%}"
            )
            if score < bar:
                failed = True
                print("Survivors, for `mutmut show NAME`:", *survivors, sep="\n  ")
    sys.exit(failed)


main(sys.argv[1:])
