"""A PySpark program that saves the replies of its own REST API at chosen moments.

Its arguments are the name of a function in SCENES, and the folder for the replies.
"""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from pyspark import StorageLevel, TaskContext
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "Spark did not get there in time"
        time.sleep(0.3)


class Api:
    def __init__(self, context, folder):
        self.url = f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}"
        self.folder = folder

    def get(self, endpoint):
        with build_opener(ProxyHandler({})).open(f"{self.url}/{endpoint}") as reply:
            return reply.read()

    def read(self, endpoint):
        return json.loads(self.get(endpoint))

    def save(self, moment):
        (self.folder / moment).mkdir()
        for endpoint in ("allexecutors", "jobs", "stages"):
            (self.folder / moment / f"{endpoint}.json").write_bytes(self.get(endpoint))

    def save_when_idle(self, moment):
        wait_for(lambda: not self.read("jobs?status=running"))
        wait_for(lambda: not any(each["activeTasks"] for each in self.read("executors")))
        self.save(moment)


def _save_a_running_job(context, api):
    """The second job skips its first stage. Of its 8 tasks, 4 end, 2 are held and 2 wait."""
    retried, release = api.folder / "retried", api.folder / "release"

    def task(index, rows):
        if index == 1 and TaskContext.get().attemptNumber() == 0:
            raise ValueError("the first attempt fails")
        if index == 1:
            retried.touch()
        # Task 0 keeps its core until the retry has run, or the held tasks could take both cores.
        if index == 0 or index >= 4:
            wait_for((release if index else retried).exists)
        return rows

    def held():
        job = api.read("jobs")[0]
        return (job["numCompletedTasks"], job["numActiveTasks"]) == (4, 2)

    pairs = context.range(1000, numSlices=4).map(lambda n: (n % 50, n)).reduceByKey(max, 8)
    pairs.count()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(pairs.mapPartitionsWithIndex(task).count)
        try:
            wait_for(held)
            # The held tasks grow old, so the recording shows which figures count a running task.
            time.sleep(5)
            api.save("running")
        finally:
            release.touch()
        job.result()


def batch(spark, api):
    context = spark.sparkContext
    wait_for(lambda: len(api.read("executors")) == 3)
    api.save("started")
    _save_a_running_job(context, api)
    rows = spark.range(200_000, numPartitions=2).select(
        udf(lambda n: str(n * 7919))("id").alias("n")
    )
    rows.sortWithinPartitions("n").write.format("noop").mode("overwrite").save()
    wait_for(lambda: any(stage["diskBytesSpilled"] for stage in api.read("stages")))
    api.save_when_idle("spilled")
    numbers = context.range(200_000, numSlices=4)
    numbers.map(str).cache().count()
    numbers.map(hex).persist(StorageLevel.DISK_ONLY).count()
    time.sleep(11)  # One more heartbeat of each executor, and of the driver.
    api.save_when_idle("idle")
    processes = context.range(8, numSlices=8).map(_executor_process).collect()
    os.kill(processes[0], signal.SIGKILL)
    wait_for(lambda: any(not each["isActive"] for each in api.read("allexecutors")))
    api.save_when_idle("executor-killed")


def _executor_process(_):
    """A Python worker's parent is PySpark's daemon, whose parent is the executor's JVM."""
    return int(Path(f"/proc/{os.getppid()}/stat").read_text().split()[3])


def many_jobs(spark, api):
    rdd = spark.sparkContext._jsc.parallelize([1], 1)
    for _ in range(1000):
        rdd.count()
    wait_for(lambda: len(api.read("jobs?status=succeeded")) == 1000)
    api.save_when_idle("many-jobs")


def stream(spark, api):
    (source := api.folder / "input.d").mkdir()
    (source / "first.txt").write_text("one line\n")
    query = spark.readStream.text(str(source)).writeStream.format("noop").start()
    query.processAllAvailable()
    time.sleep(11)  # The stream looks for new files many times, and finds none.
    api.save_when_idle("idle-stream")
    query.stop()


SCENES = {scene.__name__: scene for scene in (batch, many_jobs, stream)}

if __name__ == "__main__":
    with SparkSession.builder.appName("job").getOrCreate() as session:
        SCENES[sys.argv[1]](session, Api(session.sparkContext, Path(sys.argv[2])))
