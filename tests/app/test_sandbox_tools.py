"""Fetching the sandbox's programs into an empty cache."""

import anyio
import pytest

from stoker.app.sandbox import SandboxError, tools


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The folders installed into, on a machine without Java."""
    folders = []

    async def install(packages, prefix):
        folders.append(prefix)
        prefix.mkdir()

    monkeypatch.setenv("STOKER_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(tools, "_install", install)
    return folders


def test_a_program_is_fetched_once(installs):
    assert [tools.java_home(), tools.java_home()] == installs * 2


def test_a_program_is_fetched_for_a_caller_inside_an_event_loop(installs):
    async def caller():
        return tools.java_home()

    assert [anyio.run(caller)] == installs


def test_a_failed_fetch_says_why_and_is_tried_again(installs, monkeypatch):
    async def refuse(packages, prefix):
        prefix.mkdir()
        raise RuntimeError("no route")

    with monkeypatch.context() as patch:
        patch.setattr(tools, "_install", refuse)
        with pytest.raises(SandboxError, match=r"Could not fetch java-17 .*: no route"):
            tools.java_home()
    assert [tools.java_home()] == installs
