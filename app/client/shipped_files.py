"""Keeps each ConfigMap of shipped files for as long as a job names it, by its owner references."""

from functools import partial

import anyio

from stoker.app.client.session import POLL, CallFailed, ClientError, Session
from stoker.core.effects.http import STRATEGIC_PATCH, path_of
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import parse
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, CONNECT, SCHEDULE, Json
from stoker.core.kube.objects import Resource, decode_resource
from stoker.core.reports.submitting import name_of, with_metadata
from stoker.core.reports.updating import new_owners, outdated_files, owner_reference
from stoker.core.subjects import KINDS
from stoker.core.submission.shipping.config_map import FILES_OF, has_same_content, stem_of

STRICT = {"fieldValidation": "Strict"}
_SCHEDULE_WAIT = 5


async def ship(session: Session, namespace: str, files: Json) -> bool:
    """Create the ConfigMap, and say whether it is new."""
    try:
        await session.call("POST", path_of(CONFIG_MAP, namespace), body=files, query=STRICT)
    except CallFailed as refused:
        if refused.code != 409:
            raise
        found = await session.get(path_of(CONFIG_MAP, namespace, name_of(files)))
        if found and not has_same_content(parse(found, Json), files):
            raise ClientError(f"configmap/{name_of(files)} exists with other content") from None
        return False
    return True


async def adopt(session: Session, subject: Subject, files: Json) -> None:
    """Add an owner. A deleted job of the same name and code may just have taken the files along."""
    namespace, owners = subject.meta.namespace, [owner_reference(subject)]
    path, patch = path_of(CONFIG_MAP, namespace, name_of(files)), {"ownerReferences": owners}
    with anyio.CancelScope(shield=True):
        try:
            await session.call(
                "PATCH", path, body={"metadata": patch}, content_type=STRATEGIC_PATCH
            )
        except CallFailed as refused:
            if refused.code == 404:
                await ship(session, namespace, with_metadata(files, **patch))
            else:
                session.tell(f"warning: configmap/{name_of(files)} will outlive it: {refused}")


async def collect(session: Session, subject: Subject, previous: str) -> None:
    """Pass an updated job's earlier files on to the jobs that name them, or delete them.

    `previous` is the ConfigMap that it has just named, which an earlier release did not label.
    """
    namespace, read = subject.meta.namespace, partial(decode_resource, CONFIG_MAP)
    selector = {"labelSelector": f"{FILES_OF}={stem_of(subject.meta.name)}"}
    try:
        found = await session.find(CONFIG_MAP, namespace, selector, read)
        if previous and all(each.meta.name != previous for each in found):
            body = await session.get(path_of(CONFIG_MAP, namespace, previous))
            found += [read(body).unwrap()] if body else []
        if not (outdated := outdated_files(subject, found)):
            return
        if subject.kind == SCHEDULE and not await _is_observed(session, subject):
            session.tell("warning: the operator has not seen the update, so the earlier code stays")
            return
        subjects = await subjects_in(session, namespace)
        for each in outdated:
            await _pass_on(session, each, new_owners(each, subject, subjects))
    except CallFailed as refused:
        session.tell(f"warning: the earlier code stays until the next update: {refused}")


async def _is_observed(session: Session, schedule: Subject) -> bool:
    """Until then, the operator may still start a run from the earlier template."""
    with anyio.move_on_after(_SCHEDULE_WAIT):
        seen = schedule
        while seen.status.observed_generation < schedule.meta.generation:
            await anyio.sleep(POLL)
            seen = await session.again(schedule)
        return True
    return False


async def _pass_on(session: Session, files: Resource, owners: list[Json] | None) -> None:
    meta = files.meta
    path = path_of(CONFIG_MAP, meta.namespace, meta.name)
    unchanged = {"resourceVersion": meta.resource_version}
    if owners:
        patch = {"metadata": unchanged | {"ownerReferences": owners}}
        await session.call("PATCH", path, body=patch, content_type=STRATEGIC_PATCH)
    else:
        await session.call("DELETE", path, body={"preconditions": unchanged})


async def subjects_in(session: Session, namespace: str) -> list[Subject]:
    """Everything that may mount a ConfigMap. Only the applications must be readable."""
    found = await session.find(APPLICATION, namespace, {}, KINDS[APPLICATION].decode)
    for kind in (SCHEDULE, CONNECT):
        try:
            found += await session.find(kind, namespace, {}, KINDS[kind].decode)
        except CallFailed as refused:
            if refused.code not in (403, 404):
                raise
    return found
