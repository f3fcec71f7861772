"""Applications that run a few lines of PySpark on the sandbox's real Spark."""

from tests.support.builders import merged
from tests.support.manifests import REAL_SPARK, application, config_map

_START = """
import pathlib, time
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()

def tasks(*seconds):
    spark.sparkContext.parallelize(seconds, len(seconds)).foreach(time.sleep)
"""
# However busy the machine is, the program starts only once its executor is there.
_PATIENT = {
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "10m",
}


def program(ns, name, lines, annotations=None, **spec):
    """Stores the program, and gives its manifest. `tasks(1, 5)` runs two tasks that sleep."""
    ns.create(config_map(f"{name}-program", {"job.py": _START + lines}))
    real = {
        "image": REAL_SPARK,
        "mainApplicationFile": "local:///etc/job/job.py",
        "driver": {"configMaps": [{"name": f"{name}-program", "path": "/etc/job"}]},
        "sparkConf": _PATIENT,
    }
    return application(name, annotations=annotations, **merged(real, spec))
