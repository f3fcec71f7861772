import functools
import json
import subprocess
from pathlib import Path

import pytest

from tests.support.release import RELEASES, ROOT, Release, unpack


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """Every earlier release, by name."""
    return {
        name: unpack(commit, tmp_path_factory.mktemp(name)) for name, commit in RELEASES.items()
    }


@pytest.fixture(params=RELEASES)
def release(request, releases):
    return releases[request.param]


@pytest.fixture
def surfaces(release):
    """What `surface.py` prints under the release, and under today's code."""
    return [json.loads(_surface(root)) for root in (release.root, ROOT)]


@functools.cache
def _surface(root):
    script = Path(__file__).with_name("surface.py")
    return subprocess.check_output([*Release(root).python(script), root])
