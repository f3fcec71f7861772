"""Installed outside the checkout with the `sandbox` extra, `stoker demo` works."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.matrix
ROOT = Path(__file__).parents[2]
UV = (sys.executable, "-m", "uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_works(source, tmp_path):
    url = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*UV, "build", "--out-dir", tmp_path, ROOT], check=True)
        url = next(tmp_path.glob("*.whl")).as_uri()
    subprocess.run([*UV, "venv", "--python", sys.executable, tmp_path / "env"], check=True)
    install = ["pip", "install", "--python", tmp_path / "env", f"stoker[sandbox] @ {url}"]
    subprocess.run([*UV, *install], check=True, cwd=tmp_path)
    demo = subprocess.run(
        [tmp_path / "env/bin/stoker", "demo"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (demo.returncode, demo.stdout) == (0, "Pi is roughly 3.141593\n"), demo.stderr
