"""From the exit code of each mutant's tests to a table and a verdict."""

from itertools import groupby

from tools.mutation.selection import POLICIES, module_of

BAR = 0.95
PASSED, FAILED = 0, 1
TIMED_OUT = (24, -24, 36, 152)


def survivors_of(codes):
    """Whatever neither failed a test nor hung one survives, such as a mutant with no test."""
    return [name for name, code in codes.items() if code not in (FAILED, *TIMED_OUT)]


def timeouts_of(codes):
    return [name for name, code in codes.items() if code in TIMED_OUT]


def report(codes, control):
    """The lines to print, and whether the run passes. `control` is unmutated code's exit code."""
    if control != PASSED:
        return [
            f"THE CONTROL DID NOT SURVIVE: unmutated code ended with exit code {control}.",
            "The runner kills for reasons other than the mutation, so there is no score.",
        ], False
    lines = [f"{'':34}{'mutants':>8}{'killed':>8}{'timeout':>8}{'survived':>9}"]
    for module, names in groupby(sorted(codes, key=module_of), module_of):
        total, killed, timeouts, survived = _counts({name: codes[name] for name in names})
        lines.append(
            f"{module:34}{total:8}{killed:8}{timeouts:8}{survived:9}{1 - survived / total:8.1%}"
        )
    lines.append("control: unmutated code survived")
    policies = {name: code for name, code in codes.items() if module_of(name) in POLICIES}
    rest = {name: code for name, code in codes.items() if name not in policies}
    passes = True
    for title, bar, group in (("policies", 1, policies), ("the rest", BAR, rest)):
        if not group:
            continue
        total, killed, timeouts, survived = _counts(group)
        score = (killed + timeouts) / total
        lines.append(
            f"{title}: {killed} killed, {timeouts} timed out, {survived} survived of {total}; "
            f"{score:.1%}, bar {bar:.0%}"
        )
        lines += _listed("Timed out:", timeouts_of(group))
        if score < bar:
            passes = False
            lines += _listed("Survivors, for `.venv/bin/mutmut show NAME`:", survivors_of(group))
    return lines, passes


def _counts(codes):
    timeouts, survived = len(timeouts_of(codes)), len(survivors_of(codes))
    return len(codes), len(codes) - timeouts - survived, timeouts, survived


def _listed(title, names):
    return [title, *(f"  {name}" for name in names)] if names else []
