"""Starts and stops the node: containerd, a control plane, DNS and a kubelet, all isolated."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from stoker.app.sandbox.api import SandboxApi
from stoker.app.sandbox.processes import Child
from stoker.app.sandbox.tools import packaged, tool
from tools.node.isolate import OUTER_ID

FOLDER_VARIABLE = "TEST_NODE"
"""Tells a command that runs in the node's network where the node's folder is."""

_HERE = Path(__file__).parent
_PROGRAMS = (
    "etcd",
    "helm",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubectl",
    "kubelet",
)


class Node:
    """A running node. Its API server answers only those who have joined its network."""

    def __init__(self, folder):
        self.folder = folder
        token = (folder / "tokens.csv").read_text().partition(",")[0]
        self.api = SandboxApi("https://10.96.0.1", token, folder / "certs" / "apiserver.crt")

    @property
    def pid(self):
        return int((self.folder / "pid").read_text())

    @property
    def containerd_socket(self):
        """The node has mounts of its own, which /proc shows under its process's root."""
        return f"/proc/{self.pid}/root/run/containerd/containerd.sock"

    def load(self, archive):
        self._images("import", archive)

    def tag(self, image, name):
        """Let a loaded image stand in for the one with this full name."""
        self._images("tag", "--force", image, name)

    def _images(self, *arguments):
        ctr = ["ctr", f"--address={self.containerd_socket}"]
        command = [*ctr, "--namespace=k8s.io", "images", *arguments]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    def joined(self, command):
        """The command as run in the node's network."""
        return ["nsenter", f"--target={self.pid}", "--net", *command]

    def environment(self, kubeconfig=None):
        """For a program that must reach this cluster and no other."""
        foreign = ("KUBERNETES_", "HELM_")
        return {k: v for k, v in os.environ.items() if not k.startswith(foreign)} | {
            FOLDER_VARIABLE: str(self.folder),
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
            "KUBECONFIG": str(kubeconfig or self.folder / "kubeconfig"),
            "KUBECACHEDIR": str(self.folder / "kubectl"),
            **{f"HELM_{k}_HOME": str(self.folder / "helm") for k in ("CACHE", "CONFIG", "DATA")},
        }


@contextmanager
def running_node(folder):
    """`folder` is made, and every user must be able to reach it."""
    node = _prepare(folder)
    command = [sys.executable, _HERE / "isolate.py", "/bin/bash", "etc/start.sh"]
    isolated = Child(command, folder / "node.log", {}, folder)
    try:
        isolated.wait_until((folder / "ready").exists, timeout=600)
        yield node
    finally:
        # The kernel reports the first process's death only once all the others are gone.
        if isolated.exit_code() is None:
            with suppress(FileNotFoundError, ProcessLookupError):
                os.kill(node.pid, signal.SIGKILL)
                isolated.wait_until(lambda: isolated.exit_code() is not None)
        isolated.kill()


def _prepare(folder):
    """The node's root can read neither the checkout nor the cache, so it gets copies."""
    folder.mkdir(0o700)
    shutil.copytree(_HERE / "etc", folder / "etc")
    (folder / "bin").mkdir()
    for program in (*map(tool, _PROGRAMS), packaged("coredns", "1.8")):
        shutil.copy(program, folder / "bin")
    (folder / "tokens.csv").write_text(f"{secrets.token_hex(16)},admin,admin,system:masters\n")
    node = Node(folder)
    node.api.write_kubeconfig(folder / "kubeconfig")
    for each in (folder, *folder.rglob("*")):
        os.chown(each, OUTER_ID, OUTER_ID)
    return node
