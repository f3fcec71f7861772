"""What `stoker submit` makes of a manifest and the files beside it."""

from stoker.adapters.project import Project
from stoker.core.reports.submitting import (
    Submission,
    job_spec,
    name_of,
    objects_of,
    submission_of,
    with_own_files,
)
from stoker.core.submission.shipping.config_map import shipped_in
from stoker.core.submission.shipping.flags import JobFlags, manifest_for
from tests.core.submission.shipping.projects import errors_of, write
from tests.support.builders import application, merged
from tests.support.tables import cases

KEY = "stoker.dev/python-requirements"
BLOCK = "# /// script\n# dependencies = ['block']\n# ///\n"
BROKEN = BLOCK.replace("]", "")
UNCLOSED = "ignores the `# /// script` block, as no line `# ///` ends it"
NOT_BOTH = "does not install the main file's `# /// script` block as well"
UNUSED = "installs nothing; for the packages in requirements.txt, give --requirements"
EMPTY = "installs nothing, as no package is listed in empty.txt"
OTHER = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other", "namespace": "b"}}


def submitted(root, main="", lists=(), metadata=None, **flags):
    write(root, {"main.py": main, "shop.py": "", "requirements.txt": "listed", "empty.txt": ""})
    document = merged(manifest_for("main.py", JobFlags(**flags)), {"metadata": metadata or {}})
    return submission_of(document, lists, Project(root))


@cases(
    ("main", "lists", "own", "installed", "notes"),
    {
        "the block": (BLOCK, (), None, "block\n", ()),
        "the annotation over it": (BLOCK, (), "own", "own", (NOT_BOTH,)),
        "even over a broken one": (BROKEN, (), "own", "own", (NOT_BOTH,)),
        "a block with no end": (BLOCK[:20], (), None, None, (UNCLOSED,)),
        "a file over it": (BLOCK, ("requirements.txt",), None, "listed\n", (NOT_BOTH,)),
        "a file over the annotation": ("", ("requirements.txt",), "own", "listed\n", ()),
        "a project's list is pointed out": ("import shop", (), None, None, (UNUSED,)),
        "but not for a lone script": ("", (), None, None, ()),
        "an empty list is told": ("import shop", ("empty.txt",), None, None, (EMPTY,)),
    },
)
def test_where_the_requirements_come_from(tmp_path, main, lists, own, installed, notes):
    job = submitted(tmp_path, main, lists, {"annotations": {KEY: own, "a": "b"}}).unwrap()
    kept = job.manifest["metadata"]["annotations"]
    assert (kept.get(KEY), kept["a"], job.notes[1:]) == (installed, "b", notes)


def test_a_bad_list_is_blamed_on_what_named_it(tmp_path):
    assert errors_of(submitted(tmp_path, "", ("no.txt",))) == [
        "--requirements: no.txt: cannot be read: No such file or directory"
    ]
    assert errors_of(submitted(tmp_path, BROKEN))[0].startswith("spec.mainApplicationFile: its")


def test_a_manifest_with_no_local_file_or_no_sense_is_passed_on(tmp_path):
    schedule = manifest_for("a.py", JobFlags(schedule="@daily"))
    for each in (application(), application({"annotations": 5}), schedule | {"spec": 5}):
        assert submission_of(each, (), Project(tmp_path)).unwrap() == Submission(each)


def test_a_schedules_template_mounts_the_files_in_its_own_namespace(tmp_path):
    metadata = {"name": None, "generateName": "etl-", "namespace": "a"}
    job = submitted(tmp_path, metadata=metadata, schedule="@daily").unwrap()
    assert name_of(job.files).startswith("etl-files-")
    assert shipped_in(job_spec(job.manifest)) == name_of(job.files)
    assert (job.files["metadata"]["namespace"], job.manifest["spec"]["schedule"]) == ("a", "@daily")


def test_printed_files_go_back_to_their_job(tmp_path):
    job = submitted(tmp_path).unwrap()
    printed = Submission(job.manifest)
    assert with_own_files([printed], [OTHER, job.files]) == (
        [Submission(job.manifest, job.files)],
        [OTHER],
    )
    unlabelled = merged(job.files, {"metadata": {"labels": None}})
    assert with_own_files([printed], [unlabelled]) == ([printed], [unlabelled])


def test_config_maps_are_printed_first_and_once(tmp_path):
    job = submitted(tmp_path).unwrap()
    assert objects_of([job, job], [OTHER], "") == [OTHER, job.files, job.manifest, job.manifest]
    placed = objects_of([job], [OTHER], "a")
    assert [each["metadata"]["namespace"] for each in placed] == ["b", "a", "a"]
