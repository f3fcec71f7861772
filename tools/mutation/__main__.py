"""`make mutate`: mutmut on the core, a score for each module, and a verdict.

An argument is a module (`retry`, `submission.gang`), a mutant's name, `policies` for the modules
that allow no survivor, or `survivors` for the mutants that survived the last run.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tools.mutation.scoring import report, survivors_of
from tools.mutation.selection import SOURCE, module_of, modules_in, patterns_for

MUTANTS = Path("mutants")
RESULTS = MUTANTS / "results.json"


def main(arguments):
    last = json.loads(RESULTS.read_text())["codes"] if RESULTS.exists() else {}
    try:
        patterns = patterns_for(arguments, modules_in(SOURCE), survivors_of(last))
    except ValueError as error:
        sys.exit(f"make mutate: {error}")
    # mutmut keeps its verdicts when only a constant has changed.
    shutil.rmtree(MUTANTS, ignore_errors=True)
    command = [sys.executable, "-m", "tools.mutation.runner", RESULTS, *patterns]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode:
        sys.exit(f"mutmut failed:\n{ran.stdout[-3000:]}{ran.stderr[-3000:]}")
    results = json.loads(RESULTS.read_text())
    if empty := set(map(module_of, patterns)) - set(map(module_of, results["codes"])):
        sys.exit(f"make mutate: no such mutants in {', '.join(sorted(empty))}")
    lines, passes = report(**results)
    print(*lines, sep="\n")
    sys.exit(not passes)


main(sys.argv[1:])
