"""A PySpark project with each kind of code and dependency, for real Spark to run."""

import json
import re
from importlib.metadata import version

from tests.support.package_index import installed_wheel, wheel

_MAIN = """
import json, os, sys, time

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

from shop.report import report

spark = SparkSession.builder.getOrCreate()
while {waits} and not os.path.exists("/tmp/go"):
    time.sleep(0.2)
rows = spark.range(2, numPartitions=2).select(udf(report)("id")).collect()
print("SEEN", json.dumps([json.loads(each) for (each,) in [[report(0)], *rows]]), flush=True)
spark.stop()
"""
_REPORT = """
import json, os
from pathlib import Path

import from_folder, from_wheel, greeting, lake
from google._upb import _message as native


def report(_):
    modules = from_folder, from_wheel, greeting, lake, native
    return json.dumps({
        "executor": os.environ.get("SPARK_EXECUTOR_ID"),
        "word": Path(__file__).with_name("word.txt").read_text(),
        "from elsewhere": [m.__file__ for m in modules if "/stoker-python/" not in m.__file__],
        "credentials": [name for name in os.environ if "INDEX" in name],
    })
"""
FLAGS = (
    "--requirements=requirements.txt",
    "--py-files=src,from_wheel-1.0-py3-none-any.whl",
    "--num-executors=2",
    "--driver-memory=512m",
    "--executor-memory=512m",
    "--conf=spark.ui.enabled=false",
    # No task starts before both executors can take one.
    "--conf=spark.scheduler.minRegisteredResourcesRatio=1",
    "--conf=spark.scheduler.maxRegisteredResourcesWaitingTime=300s",
)
VERSIONS = ["from-wheel==1.0", "greeting==1.0", "lake==1.0", f"protobuf=={version('protobuf')}"]


def published():
    """The index's wheels. That of protobuf is native, and fits any later Python than its own."""
    lake = wheel("lake", requires=["pyspark>=3.5"])
    return wheel("greeting") | lake | installed_wheel("protobuf")


def write(folder, word="first", waits=False):
    """With `waits`, the driver starts no task until it has a file /tmp/go."""
    files = {
        "job.py": _MAIN.format(waits=waits),
        "shop/__init__.py": "",
        "shop/report.py": _REPORT,
        "shop/word.txt": word,
        "src/from_folder/__init__.py": "",
        "requirements.txt": "greeting\nlake\nprotobuf\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name, content in wheel("from-wheel").items():
        (folder / name).write_bytes(content)


def seen_in(log):
    """What the driver and the two tasks reported, by the executor's ID."""
    (line,) = re.findall(r"^SEEN (.*)", log, re.MULTILINE)
    return {each.pop("executor"): each for each in json.loads(line)}


def everywhere(word="first"):
    """What `seen_in` gives for a run that worked."""
    report = {"word": word, "from elsewhere": [], "credentials": []}
    return dict.fromkeys((None, "1", "2"), report)
