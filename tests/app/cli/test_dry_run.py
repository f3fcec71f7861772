"""`stoker submit --dry-run`, with no cluster."""

import json
from pathlib import Path
from random import Random
from shlex import split

import pytest
import yaml
from click.testing import CliRunner

from stoker.app.cli.main import main
from tests.core.submission.rendering import plan
from tests.core.submission.shipping.projects import write
from tests.support.builders import application

PROJECT = {
    "etl.py": "import shop  \r\n\tprint('東京')\n",
    "shop/__init__.py": "",
    "requirements.txt": "pyyaml>=6\n",
    "a.jar": b"\0",
    "b.csv": "",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, PROJECT))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)


def submit(line):
    return CliRunner().invoke(main, ["submit", *split(line)], catch_exceptions=False)


def printed(line):
    result = submit(f"--dry-run {line}")
    assert result.exit_code == 0, result.stderr
    return list(yaml.safe_load_all(result.stdout))


def test_it_prints_objects_that_run_and_that_it_takes_back_unchanged():
    first = submit("etl.py --image i --requirements requirements.txt --dry-run -n team")
    files, job = yaml.safe_load_all(first.stdout)
    assert first.stderr.startswith("etl.py: ships etl.py, shop/ (1 file): ")
    assert (files["data"], [*files["binaryData"]]) == (
        {"etl.py": PROJECT["etl.py"]},
        ["stoker-code.zip"],
    )
    assert files["metadata"]["namespace"] == job["metadata"]["namespace"] == "team"
    pod = plan(job["metadata"], **job["spec"]).driver["spec"]
    assert (pod["serviceAccountName"], pod["initContainers"][0]["args"][4:]) == (
        "spark",
        ["pyyaml>=6"],
    )
    assert files["metadata"]["name"] in [
        each.get("configMap", {}).get("name") for each in pod["volumes"]
    ]
    Path("job.yaml").write_text(first.stdout)
    assert submit("job.yaml --dry-run").stdout == first.stdout
    assert json.loads(submit("job.yaml --dry-run -o json").stdout)["items"] == [files, job]


def test_lists_take_commas_and_repeats_and_any_path_of_this_machine(tmp_path):
    _, job = printed(
        f"{tmp_path}/a.jar --class A --image i --service-account sa "
        f"--files '{tmp_path}/b.csv, s3a://b/c,' "
        "--files local:/d --packages a:b:1,c:d:2 -c spark.a=b=c "
        "--env E= --annotation run-deadline=2h -- --day 1"
    )
    spec = job["spec"]
    assert job["metadata"] == {"name": "a", "annotations": {"stoker.dev/run-deadline": "2h"}}
    assert spec["mainApplicationFile"] == "file:///etc/stoker/files/a.jar"
    assert spec["deps"] == {
        "files": ["file:///etc/stoker/files/b.csv", "s3a://b/c", "local:/d"],
        "packages": ["a:b:1", "c:d:2"],
    }
    assert (spec["sparkConf"], spec["arguments"]) == ({"spark.a": "b=c"}, ["--day", "1"])
    assert spec["executor"] == {"env": [{"name": "E", "value": ""}]}


def test_a_main_file_elsewhere_has_its_code_and_one_in_the_image_none(tmp_path, monkeypatch):
    here = printed("etl.py --image i")
    monkeypatch.chdir("shop")
    assert printed("../etl.py --image i") == printed(f"{tmp_path}/etl.py --image i") == here
    [job] = printed("local:///opt/etl.py --image i --schedule @daily")
    assert job["spec"]["template"]["mainApplicationFile"] == "local:///opt/etl.py"


def test_no_imports_ships_only_what_is_named():
    Path("job.yaml").write_text(yaml.dump(application(mainApplicationFile="etl.py")))
    for file in ("etl.py --image i", "job.yaml"):
        assert "binaryData" in printed(file)[0]
        assert "binaryData" not in printed(f"{file} --no-imports")[0]
    assert "binaryData" in printed("etl.py --image i --no-imports --py-files shop")[0]


def test_it_warns_of_a_misspelt_annotation_and_of_an_object_too_large_to_apply():
    Path("shop/noise").write_bytes(Random(0).randbytes(200_000))
    said = submit("etl.py --image i --dry-run --annotation run-dedline=2h").stderr
    assert "did you mean run-deadline?" in said and "kubectl apply --server-side" in said


@pytest.mark.parametrize(
    ("line", "code", "why"),
    [
        ("etl.py -o yaml", 2, "--output goes only with --dry-run"),
        ("etl.py --dry-run --wait", 2, "--dry-run starts nothing to wait for"),
        ("etl.py --schedule @daily --wait", 2, "a schedule has no end to wait for"),
        ("etl.py --dry-run --env =a", 2, "'=a' is not KEY=VALUE"),
        ("etl.py --dry-run --num-executors 0", 2, "--num-executors"),
        ("job.yaml --dry-run --image i", 2, "only a .py file or a jar takes"),
        ("no.py --dry-run", 1, "no.py: No such file or directory"),
        ("etl.py --dry-run --requirements etl.py", 1, "etl.py: line 1 is not a requirement"),
        ("etl.py --dry-run --image i --driver-memory lots", 1, "spec.driver.memory"),
        ("etl.py --dry-run --image i --schedule never", 1, "spec.schedule"),
        ("etl.py --dry-run --image i --label 'a=b c'", 1, "metadata.labels"),
    ],
)
def test_a_mistake_is_told_and_nothing_is_printed(line, code, why):
    result = submit(line)
    assert (result.exit_code, result.stdout) == (code, "")
    assert why in result.stderr


@pytest.mark.parametrize(
    ("main", "others", "shipped"),
    [
        ("jobs/a.py", ["common/__init__.py", "types.py"], "a.py, common/ (1 file)"),
        ("a.py", ["src/common/__init__.py", "src/types.py"], "a.py, common/ (1 file)"),
        ("jobs/a.py", ["jobs/common.py", "common/__init__.py"], "a.py, common.py"),
        ("../elsewhere/a.py", ["common/__init__.py"], "a.py"),
    ],
)
def test_imports_are_also_found_at_the_top_of_the_project_and_in_src(main, others, shipped):
    write(Path(), {main: "import common, types"} | dict.fromkeys(others, ""))
    assert f"ships {shipped}: " in submit(f"{main} --image i --dry-run").stderr


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("--date 2025", 2, "Put `--` before any flag that is for the job"),
        ("--output /data", 2, "Put `--` before any flag that is for the job"),
        ("report --name alice", 0, "The job's arguments are: report. Put `--` before"),
        ("--master k8s://a", 2, "--master: leave it out"),
        ("--update", 2, "cannot preview --update"),
        ("--conf spark.files=s3a://b/c,b.csv", 2, "give those to --files"),
        ("--files shop", 1, "shop: is a folder; zip it"),
        ("--requirements uv.lock", 1, "uv.lock: is another tool's"),
        ("--requirements own.toml", 1, "tool.uv.sources has my_lib, which pip would look for"),
        ("--requirements index.toml", 0, "does not use the index in index.toml"),
    ],
)
def test_habits_from_other_tools_get_advice(line, code, said):
    start = "[project]\ndependencies = ['My.Lib>1']\n[tool.uv.sources]\nother = {path = 'a'}\n"
    own, index = "my_lib = {workspace = true}", "[[tool.uv.index]]\nurl = 'https://a'"
    write(Path(), {"own.toml": start + own, "index.toml": start + index})
    result = submit(f"etl.py --image i --dry-run {line}")
    assert (result.exit_code, said in result.stderr) == (code, True), result.stderr


def test_the_image_and_the_account_may_be_given_as_to_spark_submit():
    image, account = "container.image=i", "authenticate.driver.serviceAccountName=a"
    as_conf = printed(f"etl.py -c spark.kubernetes.{image} -c spark.kubernetes.{account}")
    assert as_conf == printed("etl.py --image i --service-account a")


def test_a_main_file_with_a_relative_import_gets_a_warning():
    write(Path(), {"shop/run.py": "from .prices import tax"})
    assert "write `from PACKAGE import`" in submit("shop/run.py --image i --dry-run").stderr
