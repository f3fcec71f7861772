"""The pool of tasks, in virtual time."""

import anyio

from stoker.app.runtime.task_pool import TaskPool
from tests.support.virtual_time import in_virtual_time


async def worked(*starts, closed_at):
    """When each job, which takes 10 s, began and in which task; and when the pool ended."""
    began = []

    async def work(job):
        began.append((job, anyio.current_time(), anyio.get_current_task().id))
        await anyio.sleep(10)

    pool = TaskPool(work)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(pool.run)
        for at in starts:
            if at:
                await anyio.sleep_until(at)
            pool.start(at)
        await anyio.sleep_until(closed_at)
        pool.close()
    return began, anyio.current_time()


@in_virtual_time
async def test_no_job_waits_for_another_and_an_idle_task_is_used_again():
    began, _ = await worked(0, 0, 5, 20, 20, 20, 20, closed_at=100)
    assert [(job, at) for job, at, _ in began] == [(at, at) for at in (0, 0, 5, 20, 20, 20, 20)]
    assert {task for *_, task in began[:3]} < {task for *_, task in began[3:]}


@in_virtual_time
async def test_closing_ends_idle_tasks_and_lets_the_others_finish():
    began, ended = await worked(0, 0, 20, closed_at=20)
    assert (len(began), ended) == (3, 30)
