"""Requirements in users' own files."""

import pytest

from stoker.adapters.project import Project
from stoker.core.submission.shipping.requirement_files import (
    as_annotation,
    requirements_of_files,
    requirements_of_script,
)
from tests.core.submission.shipping.projects import write
from tests.support.tables import cases

LOCAL = "names a local file, which the job cannot see; remove the line"
NO_LIST = "lists no project.dependencies; export them to a requirements file"
BLOCK = '# /// script\n# dependencies = [\n#   "a>=1",\n#\n#   "b",\n# ]\n# ///\n'


def read(root, files):
    return requirements_of_files((next(iter(files)),), Project(write(root, files)))


@cases(
    "files",
    {
        "plain": {"r.txt": "# all\na>=1  # why\n\nb"},
        "from PowerShell": {"r.txt": "a>=1\r\nb\r\n".encode("utf-16")},
        "with a byte-order mark": {"r.txt": "a>=1\nb\n".encode("utf-8-sig")},
        "the project itself": {"r.txt": "-e .\na>=1\n.[dev, x]\n--editable=./\nb"},
        "included, in a circle": {
            "x/r.txt": "-r ../s.txt\na>=1",
            "s.txt": "--requirement 'x/r.txt'\n-rt.txt",
            "t.txt": "b",
        },
        "a project": {"p.toml": '[project]\ndynamic=["version"]\ndependencies=[" a>=1", "b"]'},
    },
)
def test_a_file_is_read(tmp_path, files):
    assert read(tmp_path, files).unwrap() == ["a>=1", "b"]


@cases(
    ("content", "why"),
    {
        "a wheel": ("a\n./dist/a.whl", f"r.txt: line 2 {LOCAL}"),
        "another project": ("-e lib", f"r.txt: line 1 {LOCAL}"),
        "a file's URL": ("a @ file:///home/a", f"r.txt: line 1 {LOCAL}"),
        "an editable URL": ("-e git+https://host/a.git#egg=a", "r.txt: line 1 is an option of pip"),
        "constraints": ("-c c.txt", "r.txt: line 1 is an option of pip"),
        "a missing file": ("-r s.txt", "s.txt: cannot be read: No such file or directory"),
        "many lines": (
            "".join(f"a{n}\na{n}\n" for n in range(1001)),
            "r.txt: line 2001 makes over",
        ),
        "a large file": ("#" * 1_000_001, "r.txt: has over 1,000,000 bytes"),
        "many files": ("".join(f"-r {n}\n" for n in range(200)), "r.txt: line 100 makes over 100"),
    },
)
def test_a_bad_list_is_refused_with_its_place(tmp_path, content, why):
    assert read(tmp_path, {"r.txt": content}).failure().startswith(why)


@cases(
    ("content", "why"),
    {
        "Poetry's": ("[tool.poetry.dependencies]\na='1'", NO_LIST),
        "dynamic": ("[project]\ndynamic=['dependencies']", NO_LIST),
        "a table": ("[project.dependencies]\na='1'", "at `$.project.dependencies`"),
        "no TOML": ("[project\n", "(at line 1, column 9)"),
        "a deep key": ("a" + ". 'b'.\"c\" .d.e" * 5 + "=1", "has a key of over 20 parts"),
        "a large file": ("#" * 200_001, "has over 200,000 characters"),
        "a huge number": ("a=" + "9" * 5000, "digits"),
        "a path": ("project.dependencies=['a', '../b']", f"project.dependencies[1] {LOCAL}"),
    },
)
def test_a_bad_project_is_refused(tmp_path, content, why):
    assert why in read(tmp_path, {"p.toml": content}).failure()


@cases(
    ("script", "lines"),
    {
        "after other lines": (f"#!/bin/python\n'''Doc'''\n{BLOCK}# more\nimport a", ["a>=1", "b"]),
        "from Windows": (BLOCK.replace("\n", " \r\n"), ["a>=1", "b"]),
        "a false end": (BLOCK.replace("# ]", "# ]\n# x='''\n# ///\n# '''"), ["a>=1", "b"]),
        "not closed": (BLOCK.replace("#\n", "\n"), []),
        "no block": ("import a", []),
        "another kind": (BLOCK.replace("script", "other"), []),
        "no dependencies": ("# /// script\n# requires-python='>=3'\n# ///", []),
    },
)
def test_a_scripts_block_is_read(script, lines):
    assert requirements_of_script(script).unwrap() == lines


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("# ]", "#", "its `# /// script` block: "),
        ('"b"', "5", "its `# /// script` block: Expected `str`, got `int`"),
        ('"b"', '"b=1"', "dependencies[1] is not a requirement"),
    ],
)
def test_a_bad_block_is_refused(old, new, why):
    assert requirements_of_script(BLOCK.replace(old, new)).failure().startswith(why)


def test_the_annotation_has_each_line_once_and_a_limit():
    assert as_annotation(["b", "a", "b"]).unwrap() == "b\na\n"
    assert len(as_annotation(["a" * 199_999]).unwrap()) == 200_000
    assert as_annotation(["é" * 100_000]).failure().startswith("take over 200,000 bytes")
