"""Which of a project's files are shipped with its main file."""

import os
from pathlib import Path

import pytest

from stoker.adapters.project import Project
from stoker.core.submission.shipping.imports import imports_in
from stoker.core.submission.shipping.left_out import objection_to_content, objection_to_name
from stoker.core.submission.shipping.local_files import shipment_for
from tests.core.submission.shipping.projects import code_in, errors_of, shipment, write
from tests.support.package_index import wheel, zipped
from tests.support.tables import cases

INIT = "shop/__init__.py"
SHOP = {"main.py": "import shop", INIT: ""}
NEWER = "def f[T](): $\n"
"""No Python reads this, as an older one cannot read a newer one's syntax."""
CREDENTIALS, IGNORED = "it looks like credentials", ".gitignore covers it"
HOW = "to ship what is left out, name it in --files or --py-files (spec.deps)"
KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE"


@pytest.mark.parametrize("start", ["", NEWER], ids=["parsed", "line by line"])
@cases(
    ("source", "names"),
    {
        "plain": ("import a.b as c, d  # e", {"a.b", "d"}),
        "from": ("from a.b import c as d, e\nfrom f import *", {"a.b.c", "a.b.e", "f.*"}),
        "in brackets": ("from a import (  # x\r\n  b,  # y, z\r\n  c,\r\n)", {"a.b", "a.c"}),
        "in a function": ("def f():\n\timport a", {"a"}),
        "relative": ("from . import a\nfrom .b import c", set()),
    },
)
def test_import_statements_are_found(start, source, names):
    assert imports_in((start + source).encode("utf-8-sig")) == names


@cases(
    ("source", "names"),
    {
        "by name": (b"importlib.import_module('a.b'); __import__('c'); f('d')", {"a.b", "c"}),
        "a start": (b"import_module(f'a.b.x{y}'); import_module('c.' + y)", {"a.b.*", "c.*"}),
        "no start": (b"import_module(f'a{y}'); import_module(y); import_module()", set()),
        "a string": (b"'''\nimport a\n''' + '\\d'", set()),
        "Latin-1": (b"# coding: latin-1\nimport caf\xe9", {"café"}),
        "many braces": (b"import a\n__import__('b')\n" + b"{}\n" * 5000, {"a", "b"}),
        "too many to parse": (b"import a\n__import__('b')\n" + b"{}\n" * 5001, {"a"}),
        "large": (b"__import__('b')\nimport a".ljust(200_000), {"a", "b"}),
        "too large to parse": (b"__import__('b')\nimport a".ljust(200_001), {"a"}),
        "a null byte": (b"import a\n\0", {"a"}),
        "too deep": (b"import a\n" + b"-" * 100_000 + b"1", {"a"}),
    },
)
def test_other_sources(source, names):
    assert imports_in(source) == names


@cases(
    ("files", "code"),
    {
        "a lone script": ({"main.py": "import os", "other.py": ""}, []),
        "through a module, in a circle": (
            {"main.py": "import a", "a.py": "import b", "b.py": "import a", "c.py": ""},
            ["a.py", "b.py"],
        ),
        "a package whole, and what any of it imports": (
            SHOP | {"shop/data/a.csv": "import c", "shop/x.py": "import b", "b.py": "", "c.py": ""},
            ["b.py", INIT, "shop/data/a.csv", "shop/x.py"],
        ),
        "a package before a module": (SHOP | {"shop.py": ""}, [INIT]),
        "a module before a plain folder": (
            {"main.py": "from a import b", "a.py": "", "a/b.py": ""},
            ["a.py"],
        ),
        "folders with no __init__.py": (
            {"main.py": "import a.x\nfrom b import y\nimport_module(f'c.{z}')"}
            | {"a/x.py": "", "b/y/z.py": "", "c/z.py": ""},
            ["a/x.py", "b/y/z.py", "c/z.py"],
        ),
        "data under a library's name": (
            {"main.py": "import json\nfrom csv import *", "json/a.py": "", "csv/a.csv": ""},
            [],
        ),
        "never Spark": ({"main.py": "import pyspark", "pyspark/__init__.py": ""}, []),
        "no bytecode": (SHOP | {"shop/__pycache__/a": "", "shop/a.pyc": ""}, [INIT]),
        "a link within the project": (
            SHOP | {"shop/a": Path("../data"), "data/b": ""},
            [INIT, "shop/a/b"],
        ),
    },
)
def test_what_the_main_file_imports_is_shipped(tmp_path, files, code):
    found = shipment(tmp_path, files)
    assert (code_in(found), found.unwrap().notes[1:]) == (code, ())


def test_a_main_file_in_a_package_finds_that_package(tmp_path):
    files = {"src/shop/jobs/etl.py": "import shop.a, near, types", "src/shop/jobs/near.py": ""}
    files |= {
        "src/shop/jobs/types.py": "",
        "src/shop/__init__.py": "",
        "src/shop/jobs/__init__.py": "",
    }
    found = code_in(shipment(tmp_path, files, "src/shop/jobs/etl.py"))
    assert found == ["near.py", *sorted(name.removeprefix("src/") for name in files)]


@cases(
    ("named", "files", "code"),
    {
        "a package": ("lib/a/", {"lib/a/__init__.py": ""}, ["a/__init__.py"]),
        "a folder of packages": ("src", {"src/shop/a.py": ""}, ["shop/a.py"]),
        "src is one": ("src", {"src/__init__.py": "", "src/a.py": ""}, ["__init__.py", "a.py"]),
        "a folder that is imported": ("lib/shop", {"lib/shop/a.py": ""}, ["shop/a.py"]),
        "an ignored folder": ("build", {"build/a.py": "", ".gitignore": "build"}, ["a.py"]),
        "a module's imports": ("x/a.py", {"x/a.py": "import b", "b.py": ""}, ["b.py"]),
        "a module in place of a package": ("x/shop.py", {"x/shop.py": "", INIT: ""}, []),
        "a zip in place of it": ("a.zip", {"a.zip": zipped({INIT: ""}), INIT: ""}, []),
        "a wheel in place of it": (*wheel("shop"), wheel("shop") | {INIT: ""}, []),
    },
)
def test_what_py_files_names(tmp_path, named, files, code):
    assert code_in(shipment(tmp_path, {"main.py": "import shop"} | files, pyFiles=[named])) == code


def test_two_folders_cannot_both_have_a_name(tmp_path):
    files = {"main.py": "", "a/x.py": "", "b/x.py": ""}
    assert code_in(shipment(tmp_path, files, pyFiles=["a", "./a"])) == ["x.py"]
    assert errors_of(shipment(tmp_path, {}, pyFiles=["a", "b"])) == [
        "spec.deps.pyFiles: b/x.py: another folder has x.py too"
    ]


@cases(
    ("files", "why"),
    {
        "hidden": ({"shop/.env": ""}, "it is hidden"),
        "a link to a hidden file": ({"shop/a": Path("../.aws/a"), ".aws/a": ""}, "it is hidden"),
        "a key by its name": ({"shop/id_rsa": ""}, CREDENTIALS),
        "a link to one": ({"shop/a": Path("../a.key"), "a.key": ""}, CREDENTIALS),
        "a key by its content": ({"shop/a.pem": KEY}, CREDENTIALS),
        "ignored": ({"shop/a.log": "", ".gitignore": "*.log"}, IGNORED),
        "a circle": ({"shop/a": Path()}, "it leads in a circle"),
        "a line break": ({"shop/a\nb": ""}, "its name cannot be printed"),
        "broken": (
            {"shop/a": Path("b")},
            "it is a link that is broken, or leads out of the project",
        ),
    },
)
def test_what_is_left_out_is_told(tmp_path, files, why):
    found = shipment(tmp_path, SHOP | files)
    assert code_in(found) == [INIT]
    assert found.unwrap().notes[1:] == (f"leaves out {next(iter(files))}: {why}", HOW)


def test_environments_pipes_and_links_out_of_the_project_are_left_out(tmp_path, monkeypatch):
    files = {"shop/venv/pyvenv.cfg": "", "shop/out": Path("../../project2"), "../project2": ""}
    files |= {"shop/secrets/a": "", "shop/credentials/a.py": ""}
    monkeypatch.chdir(write(tmp_path / "project", SHOP | files))
    os.mkfifo("shop/pipe")
    found = shipment_for({"mainApplicationFile": "main.py"}, Project(None))
    assert found.unwrap().notes[1:-1] == (
        "leaves out shop/out: it is a link that leads out of the project",
        "leaves out shop/pipe: it is neither a file nor a folder",
        f"leaves out shop/secrets: {CREDENTIALS}",
        "leaves out shop/venv: it is a virtual environment",
    )


@cases(
    ("files", "deps"),
    {
        "a hidden file": ({"shop/.env": KEY}, {"files": ["shop/.env"]}),
        "a file in an ignored folder": ({"shop/data/b/a": ""}, {"files": ["shop/data/b/a"]}),
        "a file in a hidden folder": ({"shop/.conf/a": ""}, {"files": ["shop/.conf/a"]}),
        "an ignored folder": ({"shop/data/a": ""}, {"pyFiles": ["shop/data"]}),
    },
)
def test_what_the_user_names_is_shipped_in_its_place(tmp_path, files, deps):
    others = {".gitignore": "data/", "shop/data/.other": "", "shop/.conf/other": ""}
    code = code_in(shipment(tmp_path, SHOP | others | files, **deps))
    assert {each for each in code if each.startswith("shop/")} == {INIT, *files}


def test_the_notes_give_the_size_and_put_hidden_files_last(tmp_path):
    files = {"shop/.a": ""} | {f"shop/{n:02}.key": "" for n in range(20)}
    files |= {"main.py": "import shop, a, b", "a.py": "", "b/__init__.py": "", "shop/c.csv": ""}
    found = shipment(tmp_path, SHOP | files).unwrap()
    size = sum(map(len, found.files.values()))
    assert found.notes == (
        f"ships main.py, a.py, b/ (1 file), shop/ (2 files): {size} of 1,000,000 bytes",
        *(f"leaves out shop/{n:02}.key: {CREDENTIALS}" for n in range(20)),
        "leaves out 1 more",
        HOW,
    )


def test_the_same_code_gives_the_same_bytes(tmp_path):
    files = SHOP | {"shop/b.py": "1", "shop/a.py": "2"}
    first = shipment(tmp_path / "first", files).unwrap()
    second = write(tmp_path / "second", dict(reversed(files.items())))
    os.utime(second / INIT, (0, 0))
    (second / INIT).chmod(0o700)
    assert shipment(second, {}).unwrap() == first


@pytest.mark.parametrize(
    "name",
    ["a.P12", "prod.env", "a.env.local", "credentials", "my-secrets.yaml", "service_account.json"],
)
def test_names_that_look_like_credentials(name):
    assert (objection_to_name(name, True), objection_to_name(name, False)) == (CREDENTIALS, "")


@pytest.mark.parametrize(
    "name", ["secrets.py", "a.env.py", "tokenizer.json", "ca.pem", "keys.csv", "env"]
)
def test_names_that_do_not(name):
    assert objection_to_name(name, True) == ""


@pytest.mark.parametrize(
    ("name", "content", "is_secret"),
    [
        ("a.json", '{"private_key": "' + KEY.replace("\n", "\\n"), True),
        ("a.py", "id = 'AKIA" + "A1" * 8 + "'", True),
        ("a.txt", "ghp_" + "a" * 36, True),
        ("a.yaml", "db_password: hunter2", True),
        ("a.json", '{"apiKey": "hunter2"}', True),
        ("a.properties", "fs.s3a.secret.key=hunter2", True),
        ("a.py", "password = settings.word", False),
        ("a.py", f"line.startswith('{KEY[:-5]}')", False),
        ("a.md", "AKIAIOSFODNN7EXAMPLE", False),
        ("a.yaml", 'password: "${DB_WORD}"\ntoken: /run/token\nsecret: DB_WORD', False),
        ("a.yaml", "password:\n  fromEnv: a\ntoken: string\nsecret: <yours>", False),
    ],
)
def test_content_that_looks_like_credentials(name, content, is_secret):
    assert objection_to_content(name, content.encode()) == CREDENTIALS * is_secret
