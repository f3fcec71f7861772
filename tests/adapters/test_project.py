"""`.gitignore`, as Git reads it."""

import subprocess
from pathlib import Path

import pytest

from stoker.adapters.project import Project
from tests.core.submission.shipping.projects import code_in, shipment, write
from tests.support.tables import cases

NAMES = ("__init__.py", "a.log", "#b", "c d", "data/a.csv", "data/keep.py", "x/data", "x/y/a.log")
FILES = {"main.py": "import shop", "shop/link": Path("a.log")} | {f"shop/{n}": "" for n in NAMES}


@cases(
    ("outer", "inner"),
    {
        "names and comments": ("#b\n*.log \nc d\n", ""),
        "folders only": ("data/", ""),
        "anchored": ("/a.log\n/shop/data", "/a.log"),
        "the nearer file wins": ("*.log\n*.csv", "!a.log"),
        "nothing comes back from an ignored folder": ("data/\n!keep.py", ""),
        "but it does from an emptied one": ("shop/data/*\n!keep.py", ""),
        "a folder comes back": ("data/", "!data/"),
        "only what is listed": ("*\n!*/\n!*.py", ""),
        "folders alone come back": ("*.log", "!*/"),
        "stars": ("**/y/**\nshop/**/*.csv", ""),
        "all in a folder but one": ("shop/data/**\n!shop/data/keep.py", ""),
        "from Windows": ("\ufeff*.log\r\n\\#b\r\n", ""),
        "lines that say nothing": ("!\n\\\n[z-a]\na[\n/\n*.csv", ""),
    },
)
def test_what_git_would_add_is_shipped(tmp_path, outer, inner):
    write(tmp_path, FILES | {".gitignore": outer, "shop/.gitignore": inner})
    env = {"HOME": tmp_path, "GIT_CONFIG_NOSYSTEM": "1", "PATH": "/usr/local/bin:/usr/bin:/bin"}
    script = "git init -q && git ls-files --others --exclude-standard -z shop"
    listed = subprocess.check_output(["sh", "-c", script], cwd=tmp_path, env=env, text=True)
    expected = sorted(set(listed.split("\0")) - {"", "shop/.gitignore"})
    assert code_in(shipment(tmp_path, {})) == expected


@pytest.mark.parametrize(("git", "ignored"), [(".git", True), ("a/.git", False), ("none", False)])
def test_a_file_above_the_project_counts_only_within_its_repository(tmp_path, git, ignored):
    write(tmp_path, {".gitignore": "*.log", git: "", "a/b/c.log": ""})
    assert Project(tmp_path / "a/b").is_ignored("c.log") is ignored
