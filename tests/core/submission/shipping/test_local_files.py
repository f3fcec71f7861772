"""The files that a manifest names, their limits, and the ConfigMap that holds them."""

from pathlib import Path
from random import Random

import pytest

from stoker.adapters.project import Project
from stoker.core.submission.shipping import code, local_files
from stoker.core.submission.shipping.config_map import config_map_of, has_same_content, shipped_in
from stoker.core.submission.shipping.local_files import (
    MOST_BYTES,
    Shipment,
    shipment_for,
    with_shipped_files,
)
from tests.core.submission.python.installing import CODE, SHIPPED
from tests.core.submission.rendering import plan, properties
from tests.core.submission.shipping.projects import errors_of, shipment, write
from tests.support.tables import cases

FILES = {"main.py": b"1", "lib/a.py": b"2", "b/a.py": b"3", "a b": b""}
SHOP = {"main.py": "import shop", "shop/__init__.py": ""}
OTHER_WAY = (
    "Add what the job does not need to .gitignore, or give --no-imports. Put the rest in the "
    "image or in object storage and name it by URL, or publish it as a wheel and name it as a "
    "requirement"
)


def test_relative_paths_are_shipped_under_their_own_names(tmp_path):
    others = ["/in/image", "s3a://b/c", "spark-internal", 5]
    found = shipment(tmp_path, FILES, pyFiles=["lib/a.py", *others], files=["main.py#x"], jars=7)
    assert found.unwrap().files == {"main.py": b"1", "a.py": b"2"}
    assert shipment_for(None, Project(tmp_path)).unwrap() == Shipment({})


def test_each_file_that_cannot_be_shipped_is_named(tmp_path):
    write(tmp_path, {"outside": "", "in/link": Path("../outside")})
    files = ["a b", "lib", "../outside", "link"]
    found = shipment(tmp_path / "in", FILES, "no.py", pyFiles=["lib/a.py", "b/a.py"], files=files)
    assert errors_of(found) == [
        "spec.mainApplicationFile: no.py: No such file or directory",
        "spec.deps.pyFiles[1]: b/a.py: another file is named a.py too",
        "spec.deps.files[0]: a b: a shipped file's name may have only "
        "letters, digits, '-', '_' and '.'",
        "spec.deps.files[1]: lib: is a folder; zip it for --archives, "
        "or if it is code give it to --py-files",
        "spec.deps.files[2]: ../outside: is outside the manifest's folder",
        "spec.deps.files[3]: link: is outside the manifest's folder",
    ]


def test_the_name_of_the_archive_is_taken(tmp_path):
    found = shipment(tmp_path, SHOP | {"stoker-code.zip": ""}, files=["stoker-code.zip"])
    assert errors_of(found) == ["spec.deps: the name stoker-code.zip is Stoker's; rename the file"]


def test_an_empty_folder_is_told(tmp_path):
    found = shipment(tmp_path, {"main.py": "", "src/a.pyc": ""}, pyFiles=["src"])
    assert found.unwrap().notes[1:] == ("src has no file to ship",)


def test_past_the_limit_the_largest_files_are_named(tmp_path):
    assert len(shipment(tmp_path, {"a.jar": bytes(MOST_BYTES)}, "a.jar").unwrap().files) == 1
    files = {"b": bytes(3 * MOST_BYTES)} | dict.fromkeys("cdef", "1")
    assert errors_of(shipment(tmp_path, files, "a.jar", files=[*files])) == [
        "the files take 4,000,004 bytes as shipped, and the limit is 1,000,000. The largest are "
        f"b (3,000,000), a.jar (1,000,000), c (1), d (1), e (1). {OTHER_WAY}"
    ]


def test_code_counts_as_it_is_compressed(tmp_path):
    assert shipment(tmp_path, SHOP | {"shop/zeros": bytes(MOST_BYTES + 1)}).unwrap().files
    [error] = errors_of(shipment(tmp_path, {"shop/noise": Random(0).randbytes(MOST_BYTES)}))
    assert "the limit is 1,000,000. The largest are shop/zeros (1,000,001), shop/noise" in error


@cases(
    ("limit", "most", "why"),
    {
        "files": ("MOST_FILES", 2, "the code has over 2 files"),
        "bytes": ("MOST_UNPACKED", 99, "the code takes 100 bytes, and must compress to 1,000,000"),
    },
)
def test_code_has_limits_before_that(tmp_path, monkeypatch, limit, most, why):
    for module in (code, local_files):
        monkeypatch.setattr(module, limit, most)
    assert shipment(tmp_path, SHOP | {"shop/a": bytes(99)}).unwrap().files
    [error] = errors_of(shipment(tmp_path, {"shop/b": "1"}))
    assert error.startswith(f"{why}. The largest are shop/a (99), main.py (11), shop/b (1)")


def test_the_spec_then_leads_to_the_drivers_mount():
    own, mount = {"name": "own", "path": "/own"}, {"name": "m", "path": "/etc/stoker/files"}
    deps = {
        "pyFiles": ["src", "dist/a-1+x.whl", "s3a://b/c.py"],
        "archives": ["x/env.zip#env"],
        "packages": ["a:b:1"],
    }
    given = {"mainApplicationFile": "x/etl.py", "deps": deps, "driver": {"configMaps": [own]}}
    spec = with_shipped_files(given, "m", Shipment({"stoker-code.zip": b""}, ("src",)))
    assert spec == {
        "mainApplicationFile": "local:///etc/stoker/files/etl.py",
        "deps": {
            "pyFiles": [SHIPPED + "a-1_x.whl", "s3a://b/c.py", CODE],
            "archives": [SHIPPED + "env.zip#env"],
            "packages": ["a:b:1"],
        },
        "driver": {"configMaps": [own, mount]},
    }
    assert properties(plan(**spec))["spark.archives"].startswith(SHIPPED + "env.zip#env,")
    assert [*map(shipped_in, (spec, given, None))] == ["m", "", ""]


@pytest.mark.parametrize(
    "odd", [{"driver": 5, "deps": 5}, {"driver": {"configMaps": 5}, "deps": {"pyFiles": 5}}]
)
def test_a_jar_is_served_and_what_is_malformed_is_left_for_validation(odd):
    spec = with_shipped_files({"mainApplicationFile": "a.jar"} | odd, "m", Shipment({}))
    assert spec == {"mainApplicationFile": SHIPPED + "a.jar"} | odd


def test_the_config_map_is_named_for_its_content_and_keeps_text_readable():
    files = {"c": b"\xff", "b": "é\r\n".encode(), "a": b"\0"}
    made = config_map_of("My.job-", files)
    assert made == {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {
            "name": "my-job-files-6877c3629e",
            "labels": {"stoker.dev/files-of": "my-job"},
        },
        "immutable": True,
        "binaryData": {"a": "AA==", "c": "/w=="},
        "data": {"b": "é\r\n"},
    }
    assert config_map_of("my-job", dict(reversed(files.items()))) == made
    assert has_same_content(made, config_map_of("other", files))
    for changed in (config_map_of("my-job", files | {name: b"\1"}) for name in "ab"):
        assert changed["metadata"] != made["metadata"] and not has_same_content(made, changed)
