import json
import subprocess
from pathlib import Path

import pytest

from tests.support.release import RELEASED, ROOT, Release, unpack


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return unpack(RELEASED, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def surfaces(release):
    """What `surface.py` prints under the release, and under today's code."""
    script = Path(__file__).with_name("surface.py")
    return [
        json.loads(subprocess.check_output([*tree.python(script), tree.root]))
        for tree in (release, Release(ROOT))
    ]
