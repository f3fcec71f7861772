"""Creates or updates jobs and their ConfigMaps. Every refusal it can foresee precedes any write."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count

from returns.pipeline import is_successful

from stoker.app.client.session import CallFailed, ClientError, Session
from stoker.app.client.shipped_files import STRICT, adopt, collect, ship, subjects_in
from stoker.core.effects.http import path_of
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import decode, parse
from stoker.core.kube.kinds import (
    APPLICATION,
    CONFIG_MAP,
    SCHEDULE,
    SERVICE_ACCOUNT,
    SPARK_POLICY,
    Json,
    Kind,
)
from stoker.core.kube.objects import decode_resource
from stoker.core.reports.preview import kind_of
from stoker.core.reports.submitting import Submission, job_spec, metadata_of, name_of
from stoker.core.reports.updating import (
    Update,
    config_map_replacement,
    replacement,
    unfinished_users,
    update_of,
    uses,
)
from stoker.core.subjects import KINDS
from stoker.core.submission.shipping.config_map import has_same_content, shipped_in
from stoker.core.submission.shipping.flags import spark_account

_TRIES = 10
"""For an update, which conflicts with any write of the status."""


async def find_account(session: Session) -> str | None:
    """The namespace's account for drivers, if this user may look and it is plain which."""
    with suppress(CallFailed):
        read = partial(decode_resource, SERVICE_ACCOUNT)
        accounts = await session.find(SERVICE_ACCOUNT, namespace_of(session, {}), {}, read)
        return spark_account([each.meta.name for each in accounts])
    return None


async def find_policies(session: Session, documents: Sequence[Json]) -> list[Json]:
    """The SparkPolicies where the jobs go. If this user may not read them, the operator checks."""
    found: list[Json] = []
    for namespace in {namespace_of(session, each) for each in documents}:
        with suppress(CallFailed):
            found += await session.find(SPARK_POLICY, namespace, {}, partial(decode, shape=Json))
    return found


def namespace_of(session: Session, document: Json) -> str:
    own = metadata_of(document).get("namespace")
    return str(own or session.namespace or session.api.namespace)


class Submitter:
    """One command's jobs. `check` must come before `submit`."""

    def __init__(
        self,
        session: Session,
        jobs: Sequence[Submission],
        config_maps: Sequence[Json] = (),
        *,
        update: bool = False,
        from_flags: bool = False,
    ) -> None:
        self._session, self._jobs, self._config_maps = session, jobs, config_maps
        self._update, self._from_flags = update, from_flags
        self._existing: list[Json | None] = []
        self._lacking: list[Json] = []
        self._replaced: list[Json] = []

    async def check(self) -> list[Kind]:
        """Raises ClientError for what would be refused. Gives the kind that each job will have."""
        for job in self._jobs:
            self._existing.append(existing := await self._find(job.manifest))
            if existing and not self._update:
                raise ClientError(
                    f"{_title(existing)} already exists; change it with --update, or choose "
                    "another name"
                )
            if existing:
                await self._replace(job, existing, dry_run=True)
        for each in self._config_maps:
            await self._check_config_map(each)
        pairs = zip(self._existing, self._jobs, strict=True)
        return [_kind(existing or job.manifest) for existing, job in pairs]

    async def submit(self) -> list[Subject]:
        session = self._session
        for each in self._lacking:
            if await ship(session, namespace_of(session, each), each):
                session.tell(f"configmap/{name_of(each)} created")
        for each in self._replaced:
            await session.call("PUT", self._path(CONFIG_MAP, each), body=each, query=STRICT)
            session.tell(f"configmap/{name_of(each)} replaced")
        return [await self._submit(*each) for each in zip(self._jobs, self._existing, strict=True)]

    async def _find(self, manifest: Json) -> Json | None:
        """With no `--schedule`, an update finds a schedule by its name, as other commands do."""
        own, by_name = _kind(manifest), self._update and self._from_flags
        found = await self._get(own, manifest, must_read=self._update)
        if not by_name:
            return found
        other = await self._get(SCHEDULE if own == APPLICATION else APPLICATION, manifest)
        if other and not found and own == APPLICATION:
            return other
        if other:
            self._session.tell(f"warning: {_title(other)} has the same name, and stays as it is")
        return found

    async def _get(self, kind: Kind, manifest: Json, must_read: bool = False) -> Json | None:
        """Creating needs no permission to read."""
        try:
            found = name_of(manifest) and await self._session.get(self._path(kind, manifest))
        except CallFailed as refused:
            if refused.code != 403 or must_read:
                raise
            return None
        return parse(found, Json) if found else None

    async def _check_config_map(self, wanted: Json) -> None:
        session, name = self._session, name_of(wanted)
        found = await session.get(self._path(CONFIG_MAP, wanted)) if name else None
        if found is None:
            self._lacking.append(wanted)
        elif not has_same_content(existing := parse(found, Json), wanted):
            differs = f"configmap/{name} exists and differs from the file's"
            if not self._update:
                raise ClientError(f"{differs}; replace it with --update, or give it another name")
            own = {metadata_of(each).get("uid") for each in self._existing if each}
            users = unfinished_users(
                name, await subjects_in(session, namespace_of(session, wanted))
            )
            if others := [_subject_title(each) for each in users if each.meta.uid not in own]:
                raise ClientError(
                    f"{differs}, and {', '.join(others[:5])} may still read it; wait for that to "
                    "end, or give the ConfigMap another name"
                )
            body = config_map_replacement(existing, wanted)
            query = STRICT | {"dryRun": "All"}
            await session.call("PUT", self._path(CONFIG_MAP, wanted), body=body, query=query)
            self._replaced.append(body)

    async def _submit(self, job: Submission, existing: Json | None) -> Subject:
        session, namespace = self._session, namespace_of(self._session, job.manifest)
        is_new = job.files and await ship(session, namespace, job.files)
        try:
            subject = await (self._replace(job, existing) if existing else self._create(job))
        except CallFailed as refused:
            # With no clear refusal the job may exist, and after a conflict another one does.
            if job.files and is_new and 400 <= refused.code < 500 and refused.code != 409:
                await session.api.request(
                    "DELETE", path_of(CONFIG_MAP, namespace, name_of(job.files))
                )
            raise
        if job.files:
            await adopt(session, subject, job.files)
        if existing:
            await collect(session, subject, shipped_in(job_spec(existing)))
        return subject

    async def _create(self, job: Submission) -> Subject:
        session, kind = self._session, _kind(job.manifest)
        path = path_of(kind, namespace_of(session, job.manifest))
        created = await session.call("POST", path, body=job.manifest)
        subject: Subject = KINDS[kind].decode(created).unwrap()
        session.tell(f"{_subject_title(subject)} created")
        return subject

    async def _replace(self, job: Submission, existing: Json, dry_run: bool = False) -> Subject:
        session, kind = self._session, _kind(existing)
        path = self._path(kind, existing)
        for tries in count(1):
            stored = await session.call("GET", path)
            try:
                update = await self._planned(job, parse(stored, Json))
                if update.body and not dry_run:
                    stored = await session.call("PUT", path, body=update.body)
                break
            except CallFailed as refused:
                if refused.code != 409 or tries == _TRIES:
                    raise
        for line in () if dry_run else update.lines:
            session.tell(f"{_title(existing)} {line}")
        subject: Subject = KINDS[kind].decode(stored).unwrap()
        return subject

    async def _planned(self, job: Submission, existing: Json) -> Update:
        """A dry run adds the API server's defaults, so that they do not look like a change."""
        body = replacement(existing, job.manifest, self._from_flags)
        if not is_successful(body):
            raise ClientError(f"{_title(existing)} cannot be updated: {body.failure()}")
        path, query = self._path(_kind(existing), existing), {"dryRun": "All"}
        accepted = await self._session.call("PUT", path, body=body.unwrap(), query=query)
        has_new_config = any(uses(job.manifest["spec"], name_of(each)) for each in self._replaced)
        return update_of(existing, parse(accepted, Json), has_new_config, datetime.now(UTC))

    def _path(self, kind: Kind, document: Json) -> str:
        return path_of(kind, namespace_of(self._session, document), name_of(document))


def _kind(document: Json) -> Kind:
    return kind_of(document) or APPLICATION


def _title(document: Json) -> str:
    return f"{_kind(document).kind.lower()}/{name_of(document)}"


def _subject_title(subject: Subject) -> str:
    return f"{subject.kind.kind.lower()}/{subject.meta.name}"
