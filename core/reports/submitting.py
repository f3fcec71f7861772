"""Turns a user's manifest and files into what `stoker submit` sends to the cluster."""

from collections.abc import Sequence
from posixpath import dirname, join, normpath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result, Success

from stoker.core.api.annotations import PYTHON_INDEX, PYTHON_REQUIREMENTS
from stoker.core.kube.kinds import CONFIG_MAP, SCHEDULE, Json
from stoker.core.kube.problems import Invalid, invalid
from stoker.core.reports.preview import kind_of
from stoker.core.submission.python.environment import CODE_ARCHIVE
from stoker.core.submission.shipping import requirement_files
from stoker.core.submission.shipping.config_map import FILES_OF, config_map_of, shipped_in
from stoker.core.submission.shipping.disk import Disk
from stoker.core.submission.shipping.local_files import Shipment, shipment_for, with_shipped_files

_USUAL_LISTS = ("requirements.txt", "pyproject.toml")


class Submission(Struct, frozen=True):
    """An application or a schedule, and the ConfigMap of its files, which it is to own."""

    manifest: Json
    files: Json | None = None
    notes: tuple[str, ...] = ()
    """What to tell the user."""


def job_spec(document: Json) -> Any:
    """An application's spec, or a schedule's template."""
    spec = document.get("spec")
    is_schedule = kind_of(document) == SCHEDULE and isinstance(spec, dict)
    return document["spec"].get("template") if is_schedule else spec


def with_job_spec(document: Json, spec: Json) -> Json:
    is_schedule = kind_of(document) == SCHEDULE
    return document | {"spec": document["spec"] | {"template": spec} if is_schedule else spec}


def metadata_of(document: Json) -> Json:
    """The document is not validated yet, so it may hold anything."""
    metadata = document.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def name_of(document: Json) -> str:
    return str(metadata_of(document).get("name") or "")


def with_metadata(document: Json, **fields: object) -> Json:
    return document | {"metadata": metadata_of(document) | fields}


def is_config_map(document: Json) -> bool:
    return (document.get("apiVersion"), document.get("kind")) == ("v1", CONFIG_MAP.kind)


def submission_of(
    document: Json, requirements: tuple[str, ...], disk: Disk, no_imports: bool = False
) -> Result[Submission, Invalid]:
    """`requirements` are the files that the user has named to read them from."""
    return shipment_for(job_spec(document), disk, no_imports).bind(
        lambda shipment: _with_requirements(
            _with_files(document, shipment), shipment, requirements, disk
        )
    )


def _with_files(document: Json, shipment: Shipment) -> Submission:
    if not shipment.files:
        return Submission(document, None, shipment.notes)
    metadata = metadata_of(document)
    job = str(metadata.get("name") or metadata.get("generateName") or "")
    files = config_map_of(job, shipment.files)
    if namespace := metadata.get("namespace"):
        files = with_metadata(files, namespace=namespace)
    spec = with_shipped_files(job_spec(document), name_of(files), shipment)
    return Submission(with_job_spec(document, spec), files, shipment.notes)


def _with_requirements(
    job: Submission, shipment: Shipment, paths: tuple[str, ...], disk: Disk
) -> Result[Submission, Invalid]:
    """Files that the user names beat the manifest's annotation, and that the main file's block."""
    notes = metadata_of(job.manifest).get("annotations") or {}
    if not isinstance(notes, dict):
        return Success(job)
    in_script = requirement_files.requirements_of_script(script := disk.text(shipment.main))
    if requirement_files.has_unclosed_block(script):
        job = _noting(job, "ignores the `# /// script` block, as no line `# ///` ends it")
    if in_script.value_or(True) and (paths or PYTHON_REQUIREMENTS in notes):
        job = _noting(job, "does not install the main file's `# /// script` block as well")
    if own_index := [each for each in paths if requirement_files.names_an_index(each, disk)]:
        job = _noting(job, f"does not use the index in {own_index[0]}; {PYTHON_INDEX} names one")
    if paths:
        field, lines = "--requirements", requirement_files.requirements_of_files(paths, disk)
    elif PYTHON_REQUIREMENTS in notes:
        return Success(job)
    else:
        field, lines = "spec.mainApplicationFile", in_script

    def annotated(text: str) -> Submission:
        if not text:
            is_empty = [f"installs nothing, as no package is listed in {', '.join(paths)}"]
            return _noting(job, *(is_empty if paths else _unused_lists(shipment, disk)))
        manifest = with_metadata(job.manifest, annotations=notes | {PYTHON_REQUIREMENTS: text})
        return replace(job, manifest=manifest)

    found = lines.bind(requirement_files.as_annotation)
    return found.map(annotated).alt(lambda why: invalid(field, why))


def _unused_lists(shipment: Shipment, disk: Disk) -> list[str]:
    """A project's own list often has its test tools too, so it is not installed unasked."""
    beside = (normpath(join(dirname(shipment.main_path), each)) for each in _USUAL_LISTS)
    found = [each for each in beside if CODE_ARCHIVE in shipment.files and disk.entry(each)]
    return [
        f"installs nothing; for the packages in {each}, give --requirements" for each in found[:1]
    ]


def _noting(job: Submission, *notes: str) -> Submission:
    return replace(job, notes=(*job.notes, *notes))


def with_own_files(
    jobs: Sequence[Submission], config_maps: Sequence[Json]
) -> tuple[list[Submission], list[Json]]:
    """Gives each job the ConfigMap that `--dry-run` printed with it, and returns the others."""
    printed = {
        name_of(each): each
        for each in config_maps
        if isinstance(marks := metadata_of(each).get("labels"), dict) and FILES_OF in marks
    }
    whole = [
        replace(each, files=each.files or printed.get(shipped_in(job_spec(each.manifest))))
        for each in jobs
    ]
    return whole, [each for each in config_maps if all(each != job.files for job in whole)]


def objects_of(
    jobs: Sequence[Submission], config_maps: Sequence[Json], namespace: str
) -> list[Json]:
    """In the order in which to apply them. `namespace`, if any, goes to those that name none."""
    files = [each.files for each in jobs if each.files]
    once = [each for index, each in enumerate(files) if each not in files[:index]]
    return [
        with_metadata(each, namespace=namespace)
        if namespace and not metadata_of(each).get("namespace")
        else each
        for each in (*config_maps, *once, *(job.manifest for job in jobs))
    ]
