"""Runs a container as a local process, doing what the Spark image's entrypoint does."""

import asyncio
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from stoker.app.sandbox import SandboxError
from stoker.app.sandbox.kubelet.inputs import FileSystem, Inputs, expand
from stoker.app.sandbox.kubelet.node import BoundPod
from stoker.app.sandbox.kubelet.status import Termination, report_running, warn
from stoker.app.sandbox.processes import Child
from stoker.app.sandbox.tools import java_home
from stoker.core.kube.kinds import SERVICE, Json

_NOT_STARTED = (
    "failed to create containerd task: failed to create shim task: OCI runtime create failed: "
    'runc create failed: unable to start container process: exec: "{}": {}: unknown'
)


async def run_process(pod: BoundPod, container: Json, inputs: Inputs) -> Termination:
    home = pod.node.spark_homes.get(container["image"]) or _installed_spark()
    files = FileSystem(pod, container, inputs, home)
    env = await _environment(pod, inputs, files)
    words = (*container.get("command", ()), *container.get("args", ()))
    command = _command(pod, [files.translate_setting(expand(w, inputs.env)) for w in words], env)
    program = command[0]
    if not shutil.which(files.work / program if "/" in program else program, path=env["PATH"]):
        absent = f"stat {program}: no such file or directory"
        why = absent if "/" in program else "executable file not found in $PATH"
        await warn(pod, "Failed", f"Error: {_NOT_STARTED.format(program, why)}")
        return Termination(128, "StartError", _NOT_STARTED.format(program, why))
    child = Child(command, pod.log_of(container["name"]), env, files.work)
    try:
        ready = await _ready(pod, container)
        await report_running(pod, container, ready)
        while child.exit_code() is None and not pod.deleted():
            if not ready and (ready := await _ready(pod, container)):
                await report_running(pod, container)
            await pod.until(pod.deleted, 0.1)
        child.signal(signal.SIGTERM)
        while (code := child.exit_code()) is None:  # noqa: ASYNC110 - Popen has no event
            await asyncio.sleep(0.1)
        return Termination(code if code >= 0 else 128 - code)
    finally:
        child.kill()


def _installed_spark() -> Path:
    package = find_spec("pyspark")
    if package is None or package.origin is None:
        raise SandboxError("Spark is not installed: pip install 'stoker[sandbox]'")
    return Path(package.origin).parent


async def _environment(pod: BoundPod, inputs: Inputs, files: FileSystem) -> dict[str, str]:
    """The process's environment. It inherits only PATH, so none of the user's credentials."""
    java = await asyncio.to_thread(java_home)
    kubeconfig = (await pod.client()).write_kubeconfig(pod.folder / "kubeconfig", pod.namespace)
    # A driver may pass its own paths on to its executors, which must not find its files there.
    pods = f"{pod.folder.parent}/"
    own = {k: files.translate(text.replace(pods, "/other-pods/")) for k, text in inputs.env.items()}
    image = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "LANG": "C.UTF-8",
        "HOSTNAME": pod.name,
        "HOME": str(files.work),
        "TMPDIR": str(files.tmp),
        "SPARK_HOME": str(files.spark_home),
    }
    options = (
        f"-Djdk.net.hosts.file={await _write_hosts(pod)}",
        f"-Djava.io.tmpdir={files.tmp}",
        f"-Duser.home={files.work}",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        own.get("JAVA_TOOL_OPTIONS", ""),
    )
    sandbox = {
        "JAVA_HOME": str(java),
        "JAVA_TOOL_OPTIONS": " ".join(options).strip(),
        "KUBECONFIG": str(kubeconfig),
        "SPARK_LOCAL_IP": pod.address,
    }
    return image | own | sandbox


async def _write_hosts(pod: BoundPod) -> Path:
    """Writes a hosts file for the JVM that maps each Service to the pods that it selects."""
    node, namespace = pod.node, pod.namespace
    lines = [f"127.0.0.1 localhost {socket.gethostname()}"]
    for service in await node.call(node.api.list, SERVICE, namespace):
        selector, name = service["spec"].get("selector"), service["metadata"]["name"]
        domains = ("", f".{namespace}", f".{namespace}.svc", f".{namespace}.svc.cluster.local")
        lines += [
            " ".join([other.address, *(name + domain for domain in domains)])
            for other in node.pods.values()
            if selector and other.namespace == namespace and not other.finished
            if selector.items() <= other.manifest["metadata"].get("labels", {}).items()
        ]
    temporary = pod.folder / "hosts"
    temporary.write_text("\n".join(lines) + "\n")
    return temporary.replace(node.folder / f"{namespace}.hosts")


def _command(pod: BoundPod, words: list[str], env: dict[str, str]) -> list[str]:
    api = pod.node.api.url
    on_loopback = (
        *("--conf", f"spark.driver.bindAddress={pod.address}"),
        *("--conf", f"spark.kubernetes.driver.master={api}"),
    )
    match words:
        case ["driver", *arguments]:
            submit = f"{env['SPARK_HOME']}/bin/spark-submit"
            return [submit, *on_loopback, "--deploy-mode", "client", *arguments]
        case ["executor"]:
            return _executor(env)
        case [*start, "spark-internal"] if "--class" in start:
            # A Spark Connect server, which runs spark-submit by itself in client mode.
            connect = ("--conf", f"spark.connect.grpc.binding.address={pod.address}")
            return [*start, "--master", f"k8s://{api}", *on_loopback, *connect, "spark-internal"]
        case _:
            return words


def _executor(env: dict[str, str]) -> list[str]:
    prefix = "SPARK_JAVA_OPT_"
    numbers = sorted(int(name.removeprefix(prefix)) for name in env if name.startswith(prefix))
    class_path = (
        *map(env.get, ("SPARK_CONF_DIR", "HADOOP_CONF_DIR", "SPARK_CLASSPATH")),
        f"{env['SPARK_HOME']}/jars/*",
        *map(env.get, ("SPARK_EXTRA_CLASSPATH", "SPARK_DIST_CLASSPATH")),
        ".",
    )
    return [
        f"{env['JAVA_HOME']}/bin/java",
        *(env[f"{prefix}{number}"] for number in numbers),
        f"-Xmx{env['SPARK_EXECUTOR_MEMORY']}",
        *("-cp", os.pathsep.join(filter(None, class_path))),
        "org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend",
        *("--driver-url", env["SPARK_DRIVER_URL"]),
        *("--executor-id", env["SPARK_EXECUTOR_ID"]),
        *("--cores", env["SPARK_EXECUTOR_CORES"]),
        *("--app-id", env["SPARK_APPLICATION_ID"]),
        *("--hostname", env["SPARK_EXECUTOR_POD_IP"]),
        *("--resourceProfileId", env["SPARK_RESOURCE_PROFILE_ID"]),
        *("--podName", env["SPARK_EXECUTOR_POD_NAME"]),
    ]


async def _ready(pod: BoundPod, container: Json) -> bool:
    """Runs the readiness probe if it is a TCP probe. Any other kind counts as passed."""
    port = container.get("readinessProbe", {}).get("tcpSocket", {}).get("port")
    if port is None:
        return True
    named = {p.get("name"): p["containerPort"] for p in container.get("ports", ())}
    with suppress(OSError):
        _, connection = await asyncio.open_connection(pod.address, named.get(port, port))
        connection.close()
        return True
    return False
