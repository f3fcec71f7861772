"""Every parser that the project wrote, with valid samples and inputs that are built to be costly.

tests/tools/test_fuzz.py changes the samples at random and checks that nothing raises.
`make bench ARGS=limits` measures the costly inputs. A new parser needs a row here.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import json
from returns.result import Success

from stoker.adapters.manifests import parse_manifests
from stoker.adapters.project import Project
from stoker.adapters.zones import find_zone
from stoker.app.cli.flags import values
from stoker.core.api.annotations import PYTHON_REQUIREMENTS, SECRET_CONF
from stoker.core.api.application import decode_application
from stoker.core.api.link_formats import VARIABLES, filled, parse_url_format
from stoker.core.api.platform import Platform
from stoker.core.api.python_packages import failure_in, packages_in
from stoker.core.api.redaction import redacted_log
from stoker.core.application import policy
from stoker.core.application.executors.executor_id import parse_executor_id
from stoker.core.application.failures.driver_log.entries import TRACEBACK
from stoker.core.application.failures.driver_log.errors import (
    error_in_exit_exception,
    error_in_log,
    error_line,
    executor_refusal_in,
)
from stoker.core.application.failures.excerpts import excerpt
from stoker.core.application.reports.cures import known_causes_in, missing_objects_in
from stoker.core.application.reports.links import Upstream, proxied_location, proxied_target
from stoker.core.connect.resource import ConnectSpec
from stoker.core.connect.shell_syntax import shell_syntax
from stoker.core.effects.http import LOG_BYTES
from stoker.core.effects.observed import decode_as
from stoker.core.kube.decoding import count_values, cut_below
from stoker.core.kube.events import decode_watched_event, events_in
from stoker.core.kube.kinds import APPLICATION, CONNECT, POD, SCHEDULE, SERVICE
from stoker.core.kube.quantities import parse_quantity
from stoker.core.kube.selectors import parse_selector
from stoker.core.kube.times import parse_duration
from stoker.core.reports.masking import masked_manifest
from stoker.core.reports.time_range import parse_since
from stoker.core.schedule.backfill_request import period_of, read_request
from stoker.core.schedule.cron import parse_timetable, tick_after
from stoker.core.schedule.resource import split_zone
from stoker.core.submission.ingress.ingress_rules import check_url
from stoker.core.submission.ingress.ingress_urls import Job, parse_format
from stoker.core.submission.pods.secret_conf import secret_problems
from stoker.core.submission.python.index import parse_index
from stoker.core.submission.python.requirements import parse_requirement, requirement_problems
from stoker.core.submission.shipping import left_out, requirement_files
from stoker.core.submission.shipping.imports import LARGEST_PARSED, imports_in
from stoker.core.submission.sizing import limit_in_bytes
from stoker.core.submission.spark import settings
from stoker.core.submission.spark.conf_files import read_properties, write_properties
from stoker.core.submission.spark.settings import in_spark_units, size_in_bytes
from stoker.core.submission.spark.submit_arguments import resource_type, spark_user
from tools.bench import large_objects as objects

OBJECT = 3 << 19
"""The bytes that etcd stores of one object."""
ANNOTATIONS = 256 << 10
"""The bytes that the API server allows for all of an object's annotations."""
CONFIG_MAP = 1 << 20

_NOW = datetime(2026, 1, 1, tzinfo=UTC)
_EXAMPLES = Path(__file__).parents[2] / "examples"


class Parser(NamedTuple):
    read: Callable[[str], object]
    samples: tuple[str, ...]
    costly: dict[str, Callable[[int], str]]
    """By name, a function from a count to an input."""
    largest: int = OBJECT
    """The most bytes that can reach it."""
    is_json: bool = False


def _repeated(*patterns):
    """In each pattern, the part between « and » is what is repeated."""
    return {ascii(pattern): partial(_with_repeats, pattern) for pattern in patterns}


def _with_repeats(pattern, n):
    before, _, rest = pattern.partition("«")
    unit, _, after = rest.partition("»")
    return before + unit * n + after


def _in_lines(head, *patterns):
    """Each pattern as one long line, and as many lines of two lengths that are not cut short."""
    found = _repeated(*(head + pattern for pattern in patterns))
    for pattern in patterns:
        unit = pattern.partition("«")[2].partition("»")[0]
        for length in (150, 3900):
            line = _with_repeats(pattern, max(1, length // len(unit)))
            found[f"{head + pattern!a} in lines of {length}"] = partial(_numbered, head, line)
    return found


def _numbered(head, line, n):
    """The numbers keep the lines apart, where equal ones would be read only once."""
    return head + "".join(f"{line}{index:06}\n" for index in range(n))


def _all_of(*readers):
    return lambda text: [read(text) for read in readers]


def _cron(text):
    zone, expression = split_zone(text)
    timetable = parse_timetable(expression, find_zone(zone or "UTC") or UTC)
    return timetable.map(lambda parsed: tick_after(parsed, _NOW))


def _spark_values(text):
    forms = {*settings.FORMS.values(), settings.LABEL_KEY, settings.LABEL_VALUE}
    forms |= {settings.ANNOTATION_KEY, settings.DNS_LABEL, settings.SECRET_KEY, settings.STORAGE}
    return [form.accepts(text) for form in forms]


def _references(text):
    return settings.expanded({settings.K8S + "container.image": text, "spark.a": text})


def _secret_conf(text):
    return next(secret_problems({SECRET_CONF: text}, ()), None)


def _requirements(text):
    return list(requirement_problems({PYTHON_REQUIREMENTS: text}))


class _OneFile(Project):
    """A folder in which every path leads to the same text."""

    def __init__(self, text):
        self._content = text.encode()

    def read(self, path, most):
        return Success(self._content[:most])


def _requirements_file(text):
    return requirement_files.requirements_of_files(("a.txt",), _OneFile(text))


def _distinct(before, unit, n):
    """Each repeat has its number in place of `{}`."""
    return before + "".join(unit.format(f"{index:06}") for index in range(n))


def _ingress_url(text):
    platform = Platform(allowed_ingress_hosts=("*.example.com", "{{$appName}}.example.org/a"))
    return parse_format(text), list(check_url("url", text, Job("a", "b", "c"), platform))


def _flag_values(text):
    for read in (values.address, values.numbers):
        # That is how click is told of a bad value.
        with suppress(ValueError):
            read(text)


def _json(read):
    return lambda text: read(text.encode())


def _examples(kind):
    """The project's example manifests of a kind, as the API server would store them."""
    files = sorted(_EXAMPLES.rglob("*.yaml"))
    found = [each for file in files for each in parse_manifests(file.read_bytes()).unwrap()]
    return [
        objects.document(kind, each["spec"], {"annotations": each["metadata"].get("annotations")})
        for each in found
        if each["kind"] == kind.kind
    ]


def _passes(kind):
    """Two rows, since annotations have a lower limit than the rest of an object."""
    read = _json(partial(objects.one_pass, kind))
    large, notes = objects.large_objects(kind), objects.large_annotations(kind)
    small = [text for make in large.values() if len(text := make(1)) < 2000]
    return {
        f"{kind.kind}s": Parser(read, (*_examples(kind), *small), large, is_json=True),
        f"{kind.kind}s' annotations": Parser(
            read, tuple(make(2) for make in notes.values()), notes, ANNOTATIONS, is_json=True
        ),
    }


_UNCAUGHT = 'Exception in thread "main" a.B\n'
_POST = "Failure executing: POST at: h/pods. Message: "
_JSON_RECORD = '{"level":"ERROR","msg":"'
_LOGS = (
    f'{TRACEBACK}\n  File "/job.py", line 3, in <module>\n    run()\nValueError: no\nINFO a\n',
    f"{_UNCAUGHT}\tat com.a.B.c(B.java:1)\nCaused by: java.lang.OutOfMemoryError\n\t... 3 more\n",
    "26/01/01 00:00:00 ERROR SparkContext: Error initializing SparkContext.\na.BError: c\n\tat a\n",
    f'{_JSON_RECORD}a","exception":{{"class":"a.B",'
    '"msg":"Lost task 1 in stage 2 (TID 3) (h): c"}}',
    f'{_POST}User "a" cannot create resource "pods". Received status\n'
    "Max number of executor failures (3) reached\n",
    "\x1b[31mError: Failed to load class a\nLocal jar /a does not exist\n  | a\n",
    'exceeded quota: a; serviceaccount "a" not found; secret "a" not found; OOMKilled',
)
_COSTLY_LOGS = (
    _in_lines(
        _UNCAUGHT,
        "\tat «a/a(»",
        "\tat «a/»",
        "«a.»",
        "«a»",
        "« »a",
        "1« 1»",
        "Caused by: a.B: «Error: »",
        "Caused by: a.B: «Lost task 1 in stage 1 (TID 1) (»",
        'Caused by: a.B: «User "a" cannot a resource "»',
    )
    | _in_lines(f"{TRACEBACK}\n", '  File "«/lib/python3.»", line ', '  File "a", line 1\n«a »')
    | _in_lines("", f"«{_POST}»", "«[1 »", "ERROR «a »", "«\x1b[0m»", '«User "a" cannot a »')
    | _repeated(
        "«\n»",
        "«1\n»",
        "«ERROR a\n»",
        '«{"\n»',
        f"{TRACEBACK}\n«INFO a\nB\n»",
        f"{_UNCAUGHT}«Caused by: a.B\n»",
        f'{_JSON_RECORD}«ab\\n»"}}',
        f"«{_JSON_RECORD}" + "1\\n" * 1000 + '"}\n»',
        f'{_JSON_RECORD}","a":«[»',
    )
)
_CREDENTIALS = (
    "password=a --token b Bearer abcdefgh12 s3://a:b@c <secret>a</secret> ('pwd', 'a')",
    "-Dapi.key='a' AKIA0123456789ABCDEF -----BEGIN PRIVATE KEY----- identified by a -u a:b",
)
_COSTLY_CREDENTIALS = _in_lines(
    "", "key «-»", "key «--a»", "key «<a»", "@ «://:»", "«secret»", "«token= »", "key «a=b »"
) | _in_lines("", "«eyJa.»", "key «a='»", "key «-u »", "«a line that tells of a key »")
_COSTLY_CREDENTIALS |= _in_lines(
    "", "«sshpass »", "«http://a/»", "«token: the »", "«a_key='»", "«SG.»"
)
_POD = json.encode(
    {
        "metadata": {
            "name": "a",
            "ownerReferences": [{"uid": "1"}],
            "deletionTimestamp": "2026-01-01T00:00:00Z",
            "deletionGracePeriodSeconds": 30,
            "annotations": {"spark.exit-exception": _LOGS[1]},
        },
        "spec": {
            "clusterIP": "10.0.0.1",
            "containers": [{"name": "a", "resources": {"requests": {"cpu": "1", "memory": "1Gi"}}}],
            "initContainers": [{"name": "b", "restartPolicy": "Always"}],
        },
        "status": {
            "phase": "Failed",
            "conditions": [{"type": "Ready", "status": "False"}],
            "containerStatuses": [{"name": "a", "state": {"terminated": {"exitCode": 1}}}],
        },
    }
).decode()
_REQUIREMENTS = (
    "a[b]>=1.0,<2 ; python_version > '3.8'  # c\nd @ https://${E}:${F}@[::1]:1/d.whl\n",
    f"-r b.txt\n-e .[c]\na==1 \\\n  --hash=sha256:{'0' * 64}\n",
)
_COSTLY_REQUIREMENTS = _repeated(
    "«a\\\n»", "« »a", "a« --hash=sha256:0»", "-r «'»a", ".[«a »", "«a\n»"
) | _in_lines("", "a«>1,»>1", "a;«(»", "a;«os_name=='a'or »")
_TOML = "dependencies = ['a>=1', \"b; os_name=='c'\"]\nd.e = {f = 1, g = 2026-01-01}"
_COSTLY_TOML = ("«a.»a=1", "a={«a . »a=1}", "[«'a'.»a]", "a=«[»", "a=[«1,»]", "a=«9»", "a='«.»'")
_IMPORTS = Parser(
    _json(imports_in),
    ("import a.b as c, d\nfrom e import (\n f,  # g\n)\nimport_module(f'h.{i}' + 'j')\n",),
    _repeated("«import a\n»", "«-»1", "«a.»a", "f'«{a}»'", "$\n«from a import (\n»", "$\n« »a")
    | {
        f"many names from a long package{end}": lambda n, end=end: (
            f"from {'a' * 8 * n} import a{',b' * n}{end}"
        )
        for end in ("", " $")
    },
    CONFIG_MAP,
)
_UI = Upstream(proxy_path="/proxy/a", base="/a")
_EVENT = '{"metadata":{"name":"a"},"reason":"a","count":2,"lastTimestamp":"2026-01-01T00:00:00Z"}'

PARSERS = {
    "durations": Parser(parse_duration, ("1h30m", "1.5s", "90"), _repeated("«1s»", "«1»x")),
    "time ranges": Parser(parse_since, ("7d", "1d12h", "90m"), _repeated("«1s»", "«1»d")),
    "quantities": Parser(parse_quantity, ("500m", "2.5Gi", "1e3", ".5"), _repeated("«1»", "1e«9»")),
    "sizes": Parser(
        _all_of(size_in_bytes, in_spark_units, limit_in_bytes),
        ("512m", "2Gi", "2.5gb", " 100 "),
        _repeated("«1»", "«1.»x", "«1»Gi"),
    ),
    "settings in flags and annotations": Parser(
        _all_of(
            policy.parse_integer,
            policy.parse_count,
            policy.parse_limit,
            policy.parse_switch,
            policy.parse_factor,
            policy.parse_size,
        ),
        ("-5", "none", "true", "1.5", "8g"),
        _repeated("«1»", "«[»", "1.«1»"),
        ANNOTATIONS,
    ),
    "label selectors": Parser(
        parse_selector,
        ("team=a,tier notin (test,dev),!legacy", "a != b"),
        _repeated("«a,»", "« »?", "a« »?", "a=« »?", "«,»)"),
    ),
    "cron expressions": Parser(
        _cron,
        ("30 2 * * MON-FRI", "CRON_TZ=Europe/Paris */5 1,2 29 FEB ?", "@every 90m", "@daily"),
        _repeated("«1,»1 * * * *", "«ab »", "TZ=«a/»", "@every «1s»"),
    ),
    "Java properties": Parser(
        lambda text: write_properties(read_properties(text)),
        ("a=b\n# c\nd : e\\\n  f\n", "a\\ b \\u00e9\\ud83d\\ude00\r\n"),
        _repeated("«a\\\n»", "«\\\\»", "a=«\\u00e9»", "«a=b\n»", "« »"),
        CONFIG_MAP,
    ),
    "values of Spark properties, names and labels": Parser(
        _spark_values,
        ("example.com/team", "a-b.c", "2g", "0.2", " true ", "name:key"),
        _repeated("«a-»/", "«1»x", "« »x", "0.«1»x"),
    ),
    "${spark.key} references": Parser(
        _references, ("a${spark.a}${spark.b}",), _repeated("«${spark.b}»${spark.a}", "«${spark.»")
    ),
    "submit arguments": Parser(
        _all_of(resource_type, partial(spark_user, {})),
        ("local:///job.py", "s3a://a/b.R", "user/host@REALM"),
        _repeated("«a/»", "«.py»"),
    ),
    "secret-conf entries": Parser(
        _secret_conf,
        ("spark.shop.login=shop:word\nfs.key = s : k, a=b:c",),
        _repeated("«a=b:c,»", "a« »", "«a»"),
        ANNOTATIONS,
    ),
    "Python requirements": Parser(
        _all_of(_requirements, parse_requirement), _REQUIREMENTS, _COSTLY_REQUIREMENTS, ANNOTATIONS
    ),
    "requirements files": Parser(
        _requirements_file,
        _REQUIREMENTS,
        _COSTLY_REQUIREMENTS
        | {"includes": partial(_distinct, "", "-r {}\n"), "names": partial(_distinct, "", "a{}\n")},
        CONFIG_MAP,
    ),
    "pyproject.toml": Parser(
        requirement_files.parse_pyproject,
        (f"[project]\ndynamic = ['version']\n{_TOML}",),
        _repeated(*_COSTLY_TOML)
        | {"deep keys": partial(_distinct, "", "{}" + ".a" * 19 + "=1\n")}
        | {"tables": partial(_distinct, "", "[a.b.{}]\n")},
        requirement_files.LONGEST_TOML,
    ),
    "PEP 723 blocks": Parser(
        _all_of(requirement_files.parse_script_block, requirement_files.has_unclosed_block),
        (f"# /// script\n{_TOML}\n///".replace("\n", "\n# "),),
        _repeated("«# /// script\n»", *(f"# /// script\n# {each}\n# ///" for each in _COSTLY_TOML)),
        requirement_files.LONGEST_TOML,
    ),
    "package indexes": Parser(
        parse_index,
        ("https://a.example.com:1/simple", "http://[::1]", "file:///a", "https://a:b@c"),
        _repeated("https://«a»", "https://a/«a»", "«//»"),
        ANNOTATIONS,
    ),
    "the installer's termination message": Parser(
        _all_of(packages_in, failure_in),
        ("Installed 2\na-b==1.0+c\nd==2\n", "Conflict a b.c\n"),
        _repeated("Installed 1\n«a==1\n»", "Installed 1\n«a==»", "Failed« a»!", "«a»!"),
        4096,
    ),
    "Python's imports": _IMPORTS,
    "Python's imports, in a file that is parsed": _IMPORTS._replace(largest=LARGEST_PARSED),
    "credentials in shipped files": Parser(
        _all_of(
            lambda text: left_out.objection_to_name(text[:255], is_file=True),
            lambda text: left_out.objection_to_content("a.json", text.encode()),
        ),
        (*_CREDENTIALS, "a-secrets.json", 'token: "${A}"\npassword = B_C'),
        _repeated(
            "«token= »",
            "token« »",
            "token=« »",
            "token=«A_»",
            "«token=A_A »",
            "«-----BEGIN A»",
            "«AKIA »",
        ),
        CONFIG_MAP,
    ),
    "shell syntax": Parser(
        lambda text: shell_syntax(ConnectSpec(spark_conf={"spark.a": text})),
        ("\"a $B\"'c'\\d${E:-f}$(G)$$",),
        _repeated("«${»", "«$a»", "«''»", '"«\\a»', "«$(»"),
    ),
    "executor IDs": Parser(parse_executor_id, ("pi-7f25-exec-12",), _repeated("«1»", "«a1»")),
    "URL formats": Parser(
        _all_of(parse_url_format, lambda text: filled(text, dict.fromkeys(VARIABLES, "a"))),
        ("https://example.com/{{$appId}}?q={{ $startTime }}",),
        _repeated("http://a/«{{$appId}}»", "http://a/«{{ »", "http://a/{{«a»}}"),
    ),
    "Ingress URLs and allowed hosts": Parser(
        _ingress_url,
        ("https://{{$appName}}.example.com:443/{{ $appNamespace }}/a?b", "*.example.com/"),
        _repeated("«a.»", "«{{$appName}}»", "«{{ »", "a/«a/»", "«a»://"),
    ),
    "backfill requests": Parser(
        lambda text: read_request(text).bind(lambda request: period_of(request, UTC, _NOW)),
        ('{"from":"2025-06-01","to":"2025-06-07","parallel":2,"again":true,"uid":"a"}',),
        _repeated('{"requested":"«a»"}', '{"from":«[»'),
        ANNOTATIONS,
        is_json=True,
    ),
    "addresses and numbers in flags": Parser(
        _flag_values, (":8080", "[::1]:0", "1,2.5,30"), _repeated("«1,»1", "«:»"), ANNOTATIONS
    ),
    "paths that the dashboard relays": Parser(
        _all_of(partial(proxied_target, _UI), partial(proxied_location, _UI)),
        ("/jobs/?id=1#a", "/a/%2e%2e/b", "http://10.0.0.1:4040/proxy/a/stages/"),
        _repeated("«/a»", "«/..»", "/«%25»"),
        ANNOTATIONS,
    ),
    "JSON's depth and size": Parser(
        _json(_all_of(count_values, partial(cut_below, levels=2))),
        ('{"a":[[1,{"b":"]\\""}],[]],"c":"\\\\"}',),
        _repeated("«[»", "[[«[],»", '«"[",»', '"«\\"»'),
        is_json=True,
    ),
    "manifest files": Parser(
        _json(parse_manifests),
        ((_EXAMPLES / "pi.yaml").read_text(), "a: &x [1, 0o7]\nb: *x\n---\nkind: List\nitems: []"),
        _repeated("«[»", "a: «a »", '{"a":[«1,»1]}'),
    ),
    "driver logs and stack traces": Parser(
        _all_of(error_in_log, executor_refusal_in), _LOGS, _COSTLY_LOGS, LOG_BYTES
    ),
    "the error's line in a log": Parser(error_line, _LOGS, _COSTLY_LOGS, LOG_BYTES),
    "known causes in a log or an event": Parser(
        lambda text: [*known_causes_in([text]), *missing_objects_in([text])],
        _LOGS,
        _repeated("«a»", "«a;»", '«User "a" cannot a »', '«secret "a»', "«couldn't find key a»"),
        LOG_BYTES,
    ),
    "Spark's exit exception": Parser(error_in_exit_exception, _LOGS, _COSTLY_LOGS, ANNOTATIONS),
    "excerpts": Parser(excerpt, _CREDENTIALS, _COSTLY_CREDENTIALS, LOG_BYTES),
    "masked logs": Parser(redacted_log, _CREDENTIALS, _COSTLY_CREDENTIALS, LOG_BYTES),
    "masked manifests": Parser(
        lambda text: decode_application(text).map(masked_manifest),
        tuple(_examples(APPLICATION)),
        {
            name: objects.large_objects(APPLICATION)[name]
            for name in ("labels", "conf keys", "jars")
        },
        is_json=True,
    ),
    "pods and Services": Parser(
        _json(_all_of(partial(decode_as, POD), partial(decode_as, SERVICE))),
        (_POD,),
        objects.LARGE_PODS,
        is_json=True,
    ),
    "events": Parser(
        _json(_all_of(decode_watched_event, lambda text: events_in(b'{"items":[%b]}' % text))),
        (_EVENT,),
        _repeated('{"metadata":{"name":"a"},"reason":"«a»"}'),
        is_json=True,
    ),
    **_passes(APPLICATION),
    **_passes(SCHEDULE),
    **_passes(CONNECT),
}
