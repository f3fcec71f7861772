import asyncio

import pytest
import uvloop

from tools.bench.report import plot, rows
from tools.bench.suite import PARTS, QUICK, measure


@pytest.mark.spark
def test_the_quick_size_fills_ten_rows_and_its_counts_are_right():
    # uvloop would swallow the exception that pytest-timeout raises from its signal handler.
    found = uvloop.run(asyncio.wait_for(measure(QUICK, set(PARTS) - {"failover"}), 540))
    assert len(list(rows(found))) == 10
    assert found["calls"] == {"writes": 6, "lists": 0}
    full = found["full"]
    assert (full["wrong"], full["idle_writes"], full["restart_writes_to_others"]) == (0, 0, 0)
    assert full["restart_writes"] > 0
    assert plot(found).count("<polyline") == 3
