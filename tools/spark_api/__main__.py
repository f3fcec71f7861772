"""`python -m tools.spark_api` records the replies of real Spark's REST API."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from stoker.app.sandbox.tools import java_home
from tests.support.spark_api import RECORDINGS, VERSIONS, WITH_PROCESS_METRICS
from tests.support.spark_versions import installed

_MASTERS = {"batch": "local-cluster[2,1,1024]", "many_jobs": "local[2]", "stream": "local[2]"}
_CONF = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "1g",
    "spark.log.level": "WARN",
    "spark.shuffle.spill.numElementsForceSpillThreshold": "30000",
    "spark.ui.port": "0",
    "spark.ui.showConsoleProgress": "false",
}


def _linked_home(version, work):
    """A home of links to the installed one, since Spark's workers write into their home."""
    (home := Path(work, "spark")).mkdir()
    for each in installed(version).iterdir():
        (home / each.name).symlink_to(each)
    return home


def _submit(version, scene, work):
    home = _linked_home(version, work)
    conf = _CONF | {"spark.executor.processTreeMetrics.enabled": version in WITH_PROCESS_METRICS}
    env = {
        "PATH": os.environ["PATH"],
        "JAVA_HOME": str(java_home()),
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.12" if version.startswith("3.") else "2.13",
        "SPARK_USER": "spark",
    }
    program = shutil.copy(Path(__file__).with_name("program.py"), work)
    flags = [part for key, value in conf.items() for part in ("--conf", f"{key}={value}")]
    command = [home / "bin" / "spark-submit", "--master", _MASTERS[scene], *flags]
    subprocess.run([*command, program, scene, work], env=env, cwd=work, check=True)


def _record(version, scene):
    with tempfile.TemporaryDirectory() as work:
        _submit(version, scene, work)
        # An image's paths replace this machine's.
        paths = dict.fromkeys((installed(version), Path(work, "spark")), "/opt/spark")
        paths |= {work: "/opt/spark/work-dir", sys.prefix: "/usr", sys.base_prefix: "/usr"}
        for file in Path(work).glob("*/*.json"):
            reply = file.read_bytes()
            for real, usual in paths.items():
                reply = reply.replace(bytes(Path(real)), usual.encode())
            target = RECORDINGS / version / file.parent.name / f"{file.name}.gz"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(gzip.compress(reply, mtime=0))


@click.command()
@click.option("--scene", type=click.Choice(list(_MASTERS)), help="Record only this scene.")
@click.argument("versions", nargs=-1, type=click.Choice(VERSIONS))
def main(versions, scene):
    """Record these VERSIONS of Spark, or all. It needs Java and Linux."""
    for version in versions or VERSIONS:
        for each in _MASTERS if version == "4.0.4" else ["batch"]:
            if scene in (each, None):
                _record(version, each)


main()
