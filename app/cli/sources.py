"""Reads the jobs that a command is given, with their local files, and checks them."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import click
from returns.pipeline import is_successful

from stoker.adapters.manifests import STDIN, manifest_files, read_manifests
from stoker.adapters.project import Project
from stoker.adapters.zones import find_zone
from stoker.app.cli.flags.job import local_or_uri
from stoker.app.cli.printing import report
from stoker.core.kube.kinds import Json
from stoker.core.reports.preview import check_before_submit, misspelt_kind
from stoker.core.reports.submitting import Submission, submission_of
from stoker.core.submission.shipping.flags import JobFlags, is_main_file, manifest_for, misuse_of


class Source(NamedTuple):
    """A manifest, and where its relative paths start."""

    title: str
    document: Json
    folder: Path | None
    """None if the user named each file, which may then be anywhere."""
    flags: JobFlags


def check_usage(file: str, flags: JobFlags) -> None:
    if misuse := misuse_of(file, flags):
        raise click.UsageError(misuse)


def sources_in(file: str, flags: JobFlags, account: str | None) -> Iterator[Source]:
    """The job of a main file, or every object in a file, a folder or standard input."""
    if is_main_file(file):
        yield Source(file, manifest_for(local_or_uri(file), flags, account), None, flags)
        return
    for name in manifest_files(file):
        documents = read_manifests(name)
        if not is_successful(documents):
            raise click.ClickException(documents.failure())
        for document in documents.unwrap():
            if misspelt := misspelt_kind(document):
                raise click.ClickException(f"{name}: {misspelt}")
            yield Source(name, document, Path() if name == STDIN else Path(name).parent, flags)


def prepared(
    sources: Sequence[Source], namespace: str, policies: Sequence[Json] = ()
) -> list[Submission]:
    """Each manifest with the files to ship for it. Every fault of them all is told at once."""
    ready, errors = [], []
    for title, document, folder, flags in sources:
        found = submission_of(document, flags.requirements, Project(folder), flags.no_imports)
        if not is_successful(found):
            errors += [f"{title}: {each}" for each in found.failure().problems]
            continue
        ready.append(job := found.unwrap())
        seen = check_before_submit(job.manifest, namespace, datetime.now(UTC), find_zone, policies)
        report(title, job.notes, seen.warnings)
        errors += [f"{title}: {each}" for each in seen.errors]
    if errors:
        raise click.ClickException("\n".join(errors))
    return ready
