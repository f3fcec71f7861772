import errno

import pytest
from msgspec.structs import asdict

from stoker.adapters.conf_dir import ConfDirError, conf_dir_stamp, load_conf_dir
from stoker.core.api.platform import Platform
from stoker.core.submission.spark.conf_files import spark_defaults

DEFAULTS = "# For everyone\nspark.team  Zürich\nspark.list  a,\\\n  b\n"
TEMPLATE = "metadata:\n  labels: {since: 2026-01-31, version: 2}\n"
POD = {"metadata": {"labels": {"since": "2026-01-31", "version": "2"}}}


def load(folder):
    return load_conf_dir(str(folder), Platform())


def project(folder, version, files):
    """Write the files as the kubelet writes a ConfigMap: behind one link, which it then moves."""
    (folder / f"..{version}").mkdir()
    for name, text in files.items():
        (folder / f"..{version}" / name).write_text(text)
    (folder / "..next").symlink_to(f"..{version}")
    (folder / "..next").rename(folder / "..data")
    for name in files:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")


def test_a_mounted_config_map_is_loaded_in_place_of_what_was_there(tmp_path):
    files = {"spark-defaults.conf": DEFAULTS, "pod.yaml": TEMPLATE, "broken.yaml": "spec: ["}
    project(tmp_path, 1, files)
    before = Platform(master="k8s://there", conf_files={"old": ""}, pod_templates={"old": {}})
    expected = Platform(
        master="k8s://there",
        conf_dir=str(tmp_path),
        conf_files=files,
        pod_templates={"pod.yaml": POD},
    )
    assert asdict(load_conf_dir(str(tmp_path), before)) == asdict(expected)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_files_saved_on_any_system_mean_the_same(tmp_path, line_end, encoding):
    (tmp_path / "spark-defaults.conf").write_text(DEFAULTS, encoding, newline=line_end)
    (tmp_path / "pod.template").write_text(TEMPLATE, encoding, newline=line_end)
    platform = load(tmp_path)
    assert spark_defaults(platform.conf_files) == {"spark.team": "Zürich", "spark.list": "a,b"}
    assert platform.pod_templates == {"pod.template": POD}


def test_folders_backups_dead_links_and_binary_or_huge_files_are_passed_over(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "log4j2.properties~").write_text("old")
    (tmp_path / "gone.conf").symlink_to("nowhere")
    (tmp_path / "store.jks").write_bytes(b"\xfe\xed\xfe\xed")
    (tmp_path / "._spark-defaults.conf").write_bytes(b"\x00\x05\x16\xff")
    (tmp_path / "dump").write_text("x" * (2**20 + 1))
    assert load(tmp_path).conf_files == {}


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("spark-defaults.conf", DEFAULTS.encode("utf-16"), "is not UTF-8 text; save it as UTF-8"),
        ("log4j2.properties", "# Zürich".encode("latin-1"), "is not UTF-8 text; save it as UTF-8"),
        ("pod.yaml", b"#" * (2**20 + 1), "is larger than a ConfigMap can hold (1 MiB)"),
    ],
    ids=["utf-16", "latin-1", "huge"],
)
def test_settings_that_cannot_be_read_are_an_error(tmp_path, name, content, fault):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ConfDirError) as error:
        load(tmp_path)
    assert str(error.value) == f"--spark-conf-dir: {tmp_path / name} {fault}"


def test_a_missing_folder_is_an_error_and_has_a_stamp(tmp_path):
    with pytest.raises(ConfDirError) as error:
        load(tmp_path / "missing")
    assert str(error.value) == (
        f"--spark-conf-dir: cannot read {tmp_path}/missing: No such file or directory"
    )
    assert conf_dir_stamp(str(tmp_path / "missing")) == errno.ENOENT


def test_the_stamp_changes_with_every_update_and_not_otherwise(tmp_path):
    stamps = []
    for version, files in enumerate([{"a": "1"}, {"a": "2"}, {"a": "2", "b": ""}, {"b": ""}]):
        project(tmp_path, version, files)
        stamps.append(conf_dir_stamp(str(tmp_path)))
        assert load(tmp_path).conf_files == files
        assert conf_dir_stamp(str(tmp_path)) == stamps[-1]
    (tmp_path / "b").write_text("edited in place")
    assert len({*stamps, conf_dir_stamp(str(tmp_path))}) == 5
