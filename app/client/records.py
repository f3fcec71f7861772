"""Reads the namespaces' records with the user's rights."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import DecodeError
from returns.result import Success

from stoker.adapters.kubernetes.paging import ListPage
from stoker.app.client.session import CallFailed, ClientError, Session
from stoker.core.api.application import Application, decode_application
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.record import NAME
from stoker.core.api.reports import Explanation
from stoker.core.effects.http import Query, path_of
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import parse
from stoker.core.kube.kinds import APPLICATION, RECORD
from stoker.core.reports.deleted import (
    DeletedApplication,
    DeletedExplanation,
    explain_deleted,
    formats_for,
)
from stoker.core.reports.job_history import job_histories, needs_history, with_history
from stoker.core.reports.records import Records, read_record, records_of
from stoker.core.subjects import Key, key_of

ONLY_THE_RECORD = f"metadata.name={NAME}"
FEW_AT_ONCE: Query = {"limit": 10}
"""A record can take a megabyte."""


async def read_records(session: Session) -> Records:
    """Call this after listing the applications, so that one deleted in between is not missed."""
    query: Query = {"fieldSelector": ONLY_THE_RECORD, **FEW_AT_ONCE}
    try:
        return records_of(
            await session.find(RECORD, session.namespace, query, lambda r: Success(read_record(r)))
        )
    except CallFailed as refused:
        if refused.code not in (403, 404):
            raise
        return records_of((), {session.namespace: refused.code})


async def with_histories(
    session: Session, subjects: Sequence[Subject], said: dict[Key, Explanation]
) -> dict[Key, Explanation]:
    """The subjects' explanations with what the records add, if those can be read."""
    if any(map(needs_history, said.values())):
        with suppress(ClientError):
            known = job_histories(await read_records(session), subjects, datetime.now(UTC))
            return {key_of(s): with_history(said[key_of(s)], s, known) for s in subjects}
    return said


async def explain_recorded(
    session: Session, app: DeletedApplication, records: Records, given: LinkFormats
) -> DeletedExplanation:
    """Link formats that are not `given` come from a few of the applications that exist."""
    others: list[Application | None] = []
    with suppress(CallFailed, DecodeError):
        path = path_of(APPLICATION, app.meta.namespace)
        page = parse(await session.call("GET", path, query=FEW_AT_ONCE), ListPage)
        others = [decode_application(each).value_or(None) for each in page.items or ()]
    said = explain_deleted(app, formats_for(given, filter(None, others)))
    return with_history(said, app, job_histories(records, (), datetime.now(UTC)))
