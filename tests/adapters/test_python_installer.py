"""The init container's command, run with real pip against an index on loopback."""

import json
import os
import socket
import sys
import tarfile
from hashlib import sha256
from io import BytesIO
from subprocess import PIPE, STDOUT, run
from urllib.parse import quote

import pytest

from stoker.core.api.python_packages import failure_in, packages_in
from stoker.core.submission.spark.conf_files import read_properties
from tests.core.submission.python.installing import CODE, SHIPPED, arguments, asking, installer
from tests.core.submission.rendering import plan
from tests.support.package_index import package_index, wheel, zipped
from tests.support.tables import cases

WORD = "p@ss:/w#rd %41$x\\?"


def unbuildable(name):
    """A source archive with a backend of its own, so that pip needs nothing else to try it."""
    files = {
        "pyproject.toml": b"[build-system]\nrequires=[]\nbuild-backend='own'\nbackend-path=['.']",
        "own.py": b"def build_wheel(*given, **named): raise SystemExit('no compiler')",
    }
    with tarfile.open(fileobj=(buffer := BytesIO()), mode="w:gz") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(f"{name}-1.0/{path}")
            entry.size = len(content)
            archive.addfile(entry, BytesIO(content))
    return {f"{name}-1.0.tar.gz": buffer.getvalue()}


FILES = (
    wheel("Shop-Lib", requires=["base<2"])
    | wheel("base", "1.5")
    | wheel("base", "2.0")
    | wheel("delta", "3.0", requires=["pyspark>=3.5,<3.6", "py4j"])
    | wheel("delta", "4.0", requires=["pyspark>=4"])
    | wheel("pyspark", "4.0.0")
    | wheel("py4j", files={"py4j/__init__.py": ""})
    | wheel("orphan", requires=["Lost_Parent"])
    | wheel("future", python=">=4")
    | wheel("fast", tag=f"py3-none-linux_{os.uname().machine}")
    | unbuildable("source")
)
DIGEST = sha256(FILES["base-1.5-py3-none-any.whl"]).hexdigest()
PINNED = f"base==1.5 --hash=sha256:{DIGEST}"


@pytest.fixture(scope="module")
def index():
    with package_index(FILES) as (url, _):
        yield url


class Installed:
    """One run of the rendered container, with its folders under `root`."""

    def __init__(self, root, index, requirements="", env=None, shipped=None, **spec):
        shipped = shipped or {}
        listed = [SHIPPED + name for name in shipped if name.endswith((".whl", ".zip"))]
        pod = plan(asking(requirements, index), deps={"pyFiles": listed}, **spec).driver
        script, *words = arguments(pod)
        for folder in ("/var/cache/", "/opt/spark/", "/etc/stoker/", "/dev/"):
            words = [each.replace(folder, f"{root}/") for each in words]
        given = {"conf/spark.properties": b"spark.a=1\\\n", "termination-log": b""}
        for name, content in (given | {f"files/{k}": v for k, v in shipped.items()}).items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes(content)
        self.folder = root / "stoker-python"
        self.folder.mkdir(exist_ok=True)
        own = {"PATH": os.defpath, "HOME": root, "SPARK_HOME": root, "PIP_RETRIES": "0"}
        own |= {"PYSPARK_PYTHON": sys.executable, "PIP_CONFIG_FILE": os.devnull}
        command = [*installer(pod)["command"], script, *words]
        done = run(command, env=own | (env or {}), stdout=PIPE, stderr=STDOUT, text=True)
        self.code, self.printed = done.returncode, done.stdout
        self.message, self.settings = (root / "termination-log").read_text(), json.loads(words[2])

    def versions(self):
        assert self.code == 0, self.printed
        return packages_in(self.message).versions

    def failure(self):
        assert (self.code, bool(failure_in(self.message))) == (1, True), self.printed
        return self.message.strip()

    def packed(self):
        with tarfile.open(self.folder / "packages.tar.gz") as archive:
            files = [each for each in archive if each.isfile() and "-info/" not in each.name]
            return {each.name[2:]: archive.extractfile(each).read().decode() for each in files}

    def properties(self):
        return read_properties((self.folder / "python.properties").read_text())


def test_it_installs_what_fits_the_images_spark_and_never_spark_itself(tmp_path):
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars/spark-core_2.12-3.5.1.jar").touch()
    with package_index(FILES) as (url, asked):
        done = Installed(tmp_path, url, "shop_lib\ndelta\nabsent; os_name=='nt'\npyspark==4.0.0")
    assert done.versions() == ("base==1.5", "delta==3.0", "shop-lib==1.0")
    assert sorted(done.packed()) == ["Shop_Lib.py", "base.py", "delta.py"]
    assert [each for each in asked if "pyspark" in each] == []
    path = ":".join(done.settings["path"])
    assert done.properties() == {"spark.a": "1", "spark.executorEnv.PYTHONPATH": path}


@pytest.mark.parametrize("own", ["", "print('own', end=' ')"])
def test_the_zip_puts_the_folder_on_the_path_and_keeps_the_images_start(tmp_path, index, own):
    folder = Installed(tmp_path, index, "base").folder
    (tmp_path / "base.py").write_text("VERSION = 'of the image'")
    if own:
        (tmp_path / "sitecustomize.py").write_text(own)
    env = {"PYTHONPATH": f"{folder}/stoker-python.zip:{tmp_path}"}
    command = [sys.executable, "-c", "import base; print(base.VERSION)"]
    done = run(command, env=env, stdout=PIPE, stderr=STDOUT, text=True)
    assert done.stdout == ("own 2.0\n" if own else "2.0\n")


def test_hashes_work_with_the_index_that_the_image_names(tmp_path, index):
    done = Installed(tmp_path, None, PINNED, {"PIP_INDEX_URL": index})
    assert done.versions() == ("base==1.5",)


@cases(
    ("user", "password", "secret"),
    {
        "a password": ("me@corp", WORD + "\n", WORD),
        "a token as the name": (WORD.replace(":", ""), "", WORD.replace(":", "")),
    },
)
def test_credentials_are_sent_and_neither_printed_nor_left_behind(tmp_path, user, password, secret):
    env = {"STOKER_INDEX_USER": user, "STOKER_INDEX_PASSWORD": password}
    with package_index(FILES, f"{user}:{password.strip()}") as (url, _):
        done = Installed(tmp_path, url, "base", env)
    assert done.versions() == ("base==2.0",)
    left = [each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()]
    for form in (secret, quote(secret), quote(secret, "")):
        assert form not in done.printed
        assert not any(form.encode() in each for each in left)


@cases(
    ("requirements", "message"),
    {
        "a missing dependency": ("base\norphan", "NotFound Lost_Parent"),
        "a conflict": ("base==2.0\nshop-lib", "Conflict shop-lib base"),
        "a conflict with the image's Spark": ("delta==3.0", "Conflict delta pyspark"),
        "a newer Python": ("base\nfuture", "WrongPython future"),
        "a build": ("source\nbase", "BuildFailed source"),
        "another file": (f"base==2.0 --hash=sha256:{DIGEST}", "HashMismatch base"),
        "no hash": (f"{PINNED}\nshop-lib==1.0", "HashMissing shop-lib"),
        "a missing URL": ("base\ngone @ {index}/gone-1-py3-none-any.whl", "NotFound gone"),
    },
)
def test_a_failure_names_its_kind_and_its_package(tmp_path, index, requirements, message):
    assert Installed(tmp_path, index, requirements.format(index=index)).failure() == message


def test_a_wrong_password_is_told_from_a_missing_package(tmp_path):
    env = {"STOKER_INDEX_USER": "me", "STOKER_INDEX_PASSWORD": WORD}
    with package_index(FILES, "me:other") as (url, _):
        done = Installed(tmp_path, url, "Shop_Lib", env)
    assert done.failure() == "Unauthorized Shop_Lib"
    assert quote(WORD, "") not in done.printed
    assert [each for each in done.folder.rglob("*") if each.is_file()] == []


def test_so_is_an_index_that_does_not_answer(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/simple"
        assert Installed(tmp_path, url, "base").failure() == "Unreachable base"


@pytest.mark.parametrize(
    ("printed", "message"),
    [
        ("python3: No module named pip", "NoPip"),
        ("Collecting base\nOSError: [Errno 28] No space left on device", "NoSpace base"),
        ("Something new", "Failed"),
    ],
)
def test_failures_that_only_a_stand_in_for_pip_can_have(tmp_path, index, printed, message):
    (tmp_path / "pip.py").write_text(f"raise SystemExit({printed!r})")
    assert Installed(tmp_path, index, "base", {"PYTHONPATH": tmp_path}).failure() == message


def test_an_old_pip_that_installs_a_conflict_fails_but_not_for_the_images_own(tmp_path, index):
    said = (f"{name} 1.0 has requirement a<2, but you'll have a 2" for name in ("own", "shop-lib"))
    made = "import os, sys; os.mkdir(sys.argv[3] + '/Shop_Lib-1.0.dist-info')"
    (tmp_path / "pip.py").write_text("\n".join([made, *(f"print({each!r})" for each in said)]))
    done = Installed(tmp_path, index, "shop-lib", {"PYTHONPATH": tmp_path})
    assert done.failure() == "Conflict shop-lib"


def test_native_code_needs_one_image(tmp_path, index):
    other = {"executor": {"image": "other"}}
    assert Installed(tmp_path, index, "base\nfast", **other).failure() == "NativeCode fast"
    native = wheel("fast", tag="cp311-abi3-linux_x86_64")
    assert Installed(tmp_path, index, shipped=native, **other).failure() == "NativeCode fast"
    assert Installed(tmp_path, index, shipped=native).versions() == ("fast==1.0",)
    assert Installed(tmp_path, index, shipped=wheel("a"), **other).versions() == ("a==1.0",)


def test_code_replaces_a_wheels_package_and_the_main_file_lies_beside_it(tmp_path, index):
    old = {"shop/__init__.py": "", "shop/old.py": "", "shop-1.0.data/purelib/lib.py": "lib"}
    code = {"shop/__init__.py": "new", "shop/data/東京.csv": "1"}
    shipped = wheel("shop", files=old) | {CODE.removeprefix(SHIPPED): zipped(code), "etl.py": b"1"}
    main = {"mainApplicationFile": "local:///etc/stoker/files/etl.py"}
    done = Installed(tmp_path, index, "", {"PYTHONPATH": "/of\\image"}, shipped, **main)
    assert (done.versions(), done.packed()) == (("shop==1.0",), code | {"lib.py": "lib"})
    assert (done.folder / "stoker-python/etl.py").read_text() == "1"
    assert done.properties()["spark.executorEnv.PYTHONPATH"].endswith("python:/of\\image")


def test_the_manifests_path_for_executors_beats_the_images(tmp_path, index):
    executor = {"env": [{"name": "PYTHONPATH", "value": "/own"}]}
    done = Installed(tmp_path, index, "", {"PYTHONPATH": "/image"}, wheel("a"), executor=executor)
    assert done.properties()["spark.executorEnv.PYTHONPATH"].endswith("python:$(PYTHONPATH)")


@pytest.mark.parametrize("name", ["shop-1-py3-none-any.whl", "shop.whl"])
def test_a_broken_wheel_is_named(tmp_path, index, name):
    assert Installed(tmp_path, index, shipped={name: b"text"}).failure() == "BadArchive shop"


def test_a_long_list_of_versions_is_cut_and_counted(tmp_path, index):
    many = zipped({f"package{n:03}-1.0.dist-info/METADATA": "" for n in range(400)})
    found = packages_in(Installed(tmp_path, index, shipped={"a-1.whl": many}).message)
    assert (len(found.versions), found.unlisted) == (255, 145)
