"""A job that asks for about four times what it needs. Memory is in MiB."""

from msgspec.structs import replace

from stoker.core.api.measured import JobHistory, Measured, Peaks, Sizing
from stoker.core.api.run_size import Resized, RunSize
from tests.support.builders import at


def size(driver_heap, driver_overhead, executor_heap, executor_overhead, executors):
    return RunSize(**locals())


ASKED = size(4096, 1024, 8192, 2048, 4)
HALF = size(2048, 512, 4096, 1024, 4)
NEEDED = size(1024, 512, 2048, 1024, 4)
LEAST = size(512, 384, 512, 384, 1)
DRIVER = Peaks(heap=800, outside_heap=400, process_metrics=True)
EXECUTOR = Peaks(heap=1600, outside_heap=800, process_metrics=True)
SPEC = {
    "driver": {"memory": "4g", "memoryOverhead": "1g"},
    "executor": {"memory": "8g", "memoryOverhead": "2g", "instances": 4, "cores": 2},
}


def measured(had=ASKED, least=LEAST, fraction=0.6, **changes):
    """Its eight cores were busy throughout."""
    usual = Measured(
        seen=1,
        driver=DRIVER,
        executor=EXECUTOR,
        task_seconds=800,
        seconds=100,
        most_tasks=100,
        tasks_per_executor=2,
        sizing=Sizing(size=had, least=least, memory_fraction=fraction),
    )
    return replace(usual, **changes)


def history(**changes):
    return replace(JobHistory(last=at(0), asked=ASKED, successes=3, highest=measured()), **changes)


def resized(given=HALF, fallback=ASKED, asked=ASKED):
    return Resized(fingerprint="f", asked=asked, given=given, fallback=fallback)
