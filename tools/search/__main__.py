"""`make search`: every scenario, or those that are named."""

import sys
from concurrent.futures import ProcessPoolExecutor

from tools.search.scenarios import DEEP
from tools.search.search import search

if __name__ == "__main__":
    chosen = [each for each in DEEP if each.name in sys.argv[1:] or not sys.argv[1:]]
    findings = []
    with ProcessPoolExecutor(2) as pool:
        for scenario, finding in zip(chosen, pool.map(search, chosen), strict=True):
            print(f"{scenario.name} ({scenario.bounds}): {finding}", flush=True)
            findings.append(finding)
    print(f"{sum(each.states for each in findings):,} states in all")
    sys.exit(any(each.violation for each in findings))
