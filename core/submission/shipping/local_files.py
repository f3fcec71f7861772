"""Ships the files that a manifest names by relative paths, and their imports, in a ConfigMap."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from heapq import nlargest
from posixpath import basename

from msgspec import Struct
from returns.result import Failure, Result, Success

from stoker.core.kube.kinds import Json
from stoker.core.kube.problems import Invalid, Problem, first_problems, invalid
from stoker.core.submission.python.environment import CODE_ARCHIVE
from stoker.core.submission.shipping.code import MOST_FILES, MOST_UNPACKED, Code, code_of, top_level
from stoker.core.submission.shipping.disk import Disk
from stoker.core.submission.spark.features import SHIPPED_DIR
from stoker.core.submission.spark.submit_arguments import resource_type

MOST_BYTES = 1_000_000
"""All of one manifest's files together, with its code compressed. A ConfigMap holds 1 MiB."""

_MAIN = "mainApplicationFile"
_LISTS = ("pyFiles", "files", "jars", "archives")
_RELATIVE = re.compile(r"(?![A-Za-z][A-Za-z0-9+.-]*:|/|spark-internal$).+", re.DOTALL)
_KEY = re.compile(r"(?!\.\.)[-._a-zA-Z0-9]{1,253}")
_RELATIVE_IMPORT = re.compile(rb"^from \.[\w.]{0,200} import ", re.MULTILINE)
_MOST_NAMED = 5
_MOST_LEFT_OUT = 20


class Shipment(Struct, frozen=True):
    """The content of a job's ConfigMap."""

    files: Mapping[str, bytes]
    folders: tuple[str, ...] = ()
    """The entries of `pyFiles` whose files are in the archive of code."""
    main_path: str = ""
    main: bytes = b""
    """The main file, if it is a local one in Python."""
    notes: tuple[str, ...] = ()
    """What to tell the user."""


def local_paths(spec: object) -> dict[str, str]:
    """Each relative path in an application's spec, with the field that first names it."""
    found: dict[str, str] = {}
    for field, uri in _named(spec if isinstance(spec, dict) else {}):
        if is_local(uri):
            found.setdefault(_path_in(str(uri)), field)
    return found


def is_local(uri: object) -> bool:
    return isinstance(uri, str) and bool(_RELATIVE.fullmatch(uri))


def _path_in(uri: str) -> str:
    """After a `#` comes the name that Spark gives a file or an archive."""
    folder, slash, name = uri.rpartition("/")
    return folder + slash + name.partition("#")[0]


def _key_of(path: str) -> str:
    """A wheel's version may have a `+`, which a ConfigMap's key may not."""
    return basename(path).replace("+", "_") if path.endswith(".whl") else basename(path)


def _named(spec: Json) -> Iterator[tuple[str, object]]:
    yield f"spec.{_MAIN}", spec.get(_MAIN)
    deps = spec.get("deps")
    for field in _LISTS if isinstance(deps, dict) else ():
        paths = spec["deps"].get(field)
        for index, path in enumerate(paths if isinstance(paths, list) else ()):
            yield f"spec.deps.{field}[{index}]", path


def shipment_for(spec: object, disk: Disk, no_imports: bool = False) -> Result[Shipment, Invalid]:
    """With `no_imports`, it holds only what the spec names."""
    paths = local_paths(spec)
    imported = [path for path, field in paths.items() if field.startswith("spec.deps.pyFiles")]
    folders = [path for path in imported if (each := disk.entry(path)) and each.kind == "folder"]
    files, problems = _read({k: v for k, v in paths.items() if k not in folders}, disk)
    if problems:
        return Failure(first_problems(problems))
    mains = (path for path, field in paths.items() if field == f"spec.{_MAIN}")
    main = next((each for each in mains if resource_type(each) == "python"), "")
    modules = {
        key: files[key] for key in (_key_of(each) for each in imported if each not in folders)
    }
    source = files[_key_of(main)] if main else b""
    sources = [source, *(text for key, text in modules.items() if key.endswith(".py"))]
    provided = [
        top_level(name)
        for key, each in modules.items()
        for name in disk.names_in_zip(each) or [key]
    ]
    code = code_of("" if no_imports else main, sources, folders, paths, provided, disk)
    if code.errors:
        return Failure(first_problems(Problem("spec.deps.pyFiles", why) for why in code.errors))
    named = {_key_of(path): _size(path, files, disk) for path in paths if path not in folders}

    def shipment(whole: Mapping[str, bytes]) -> Shipment:
        notes = (*_notes(whole, named, code, folders), *_relative_import(source))
        return Shipment(whole, tuple(folders), main, source, notes)

    return _within_limits(files, named, code, disk).map(shipment)


def _read(paths: Mapping[str, str], disk: Disk) -> tuple[dict[str, bytes], list[Problem]]:
    files: dict[str, bytes] = {}
    problems = []
    for path, field in paths.items():
        name, room = _key_of(path), max(MOST_UNPACKED - sum(map(len, files.values())), 0)
        match disk.read(path, min(room, MOST_BYTES) + 1):
            case Failure(_) if (entry := disk.entry(path)) and entry.kind == "folder":
                why = "is a folder; zip it for --archives, or if it is code give it to --py-files"
                problems.append(Problem(field, f"{path}: {why}"))
            case Failure(why):
                problems.append(Problem(field, f"{path}: {why}"))
            case Success(_) if not _KEY.fullmatch(name):
                why = "a shipped file's name may have only letters, digits, '-', '_' and '.'"
                problems.append(Problem(field, f"{path}: {why}"))
            case Success(content) if files.setdefault(name, content) != content:
                problems.append(Problem(field, f"{path}: another file is named {name} too"))
    return files, problems


def _size(path: str, files: Mapping[str, bytes], disk: Disk) -> int:
    """Only the start of a large file was read, and a pipe has no size."""
    entry = disk.entry(path)
    return max(entry.size if entry else 0, len(files[_key_of(path)]))


def _within_limits(
    files: Mapping[str, bytes], named: Mapping[str, int], code: Code, disk: Disk
) -> Result[Mapping[str, bytes], Invalid]:
    if code.files and CODE_ARCHIVE in files:
        return Failure(
            invalid("spec.deps", f"the name {CODE_ARCHIVE} is Stoker's; rename the file")
        )
    if len(code.sizes) > MOST_FILES:
        return _refusal(f"the code has over {MOST_FILES:,} files", {**code.sizes, **named})
    if (unpacked := sum(code.sizes.values())) > MOST_UNPACKED:
        why = f"the code takes {unpacked:,} bytes, and must compress to {MOST_BYTES:,}"
        return _refusal(why, {**code.sizes, **named})
    archive = {CODE_ARCHIVE: disk.zipped(code.files)} if code.files else {}
    if (total := sum(named.values()) + sum(map(len, archive.values()))) > MOST_BYTES:
        why = f"the files take {total:,} bytes as shipped, and the limit is {MOST_BYTES:,}"
        return _refusal(why, {**code.sizes, **named})
    return Success({**files, **archive})


def _refusal(why: str, sizes: Mapping[str, int]) -> Failure[Invalid]:
    largest = nlargest(_MOST_NAMED, sorted(sizes), key=sizes.__getitem__)
    listed = ", ".join(f"{name} ({sizes[name]:,})" for name in largest)
    other_way = (
        "Add what the job does not need to .gitignore, or give --no-imports. Put the rest in the "
        "image or in object storage and name it by URL, or publish it as a wheel and name it as a "
        "requirement"
    )
    return Failure(invalid("", f"{why}. The largest are {listed}. {other_way}"))


def _notes(
    files: Mapping[str, bytes], named: Mapping[str, int], code: Code, folders: list[str]
) -> Iterator[str]:
    counts = Counter("".join(name.partition("/")[:2]) for name in sorted(code.files))
    tops = (
        f"{top} ({count} file{'s' * (count > 1)})" if top.endswith("/") else top
        for top, count in counts.items()
    )
    if files:
        shipped = ", ".join(dict.fromkeys((*named, *tops)))
        yield f"ships {shipped}: {sum(map(len, files.values())):,} of {MOST_BYTES:,} bytes"
    # The user most needs to hear of what the job may miss, which hidden files seldom are.
    skipped = sorted(code.left_out.items(), key=lambda each: basename(each[0]).startswith("."))
    yield from (f"leaves out {path}: {why}" for path, why in skipped[:_MOST_LEFT_OUT])
    if len(skipped) > _MOST_LEFT_OUT:
        yield f"leaves out {len(skipped) - _MOST_LEFT_OUT} more"
    if skipped:
        yield "to ship what is left out, name it in --files or --py-files (spec.deps)"
    if folders and not code.files:
        yield f"{', '.join(folders)} has no file to ship"


def _relative_import(main: bytes) -> Iterator[str]:
    if _RELATIVE_IMPORT.search(main):
        yield "warning: Spark runs it as a script, so write `from PACKAGE import`, not `from .`"


def with_shipped_files(spec: Json, config_map: str, shipment: Shipment) -> Json:
    """The spec with that ConfigMap mounted in the driver, and its local paths pointing there."""

    def placed(uri: object, scheme: str = "file") -> object:
        if not is_local(uri):
            return uri
        path = _path_in(str(uri))
        return f"{scheme}://{SHIPPED_DIR}/{_key_of(path)}{str(uri).removeprefix(path)}"

    changes: Json = {}
    if is_local(main := spec.get(_MAIN)):
        # Executors need the jar too. The driver serves them `file:` URIs, but not `local:` ones.
        changes[_MAIN] = placed(main, "file" if resource_type(str(main)) == "java" else "local")
    deps = spec.get("deps") or {}
    if isinstance(deps, dict) and isinstance(given := deps.get("pyFiles") or [], list):
        code = [CODE_ARCHIVE] if CODE_ARCHIVE in shipment.files else []
        modules = [each for each in given if each not in (*shipment.folders, CODE_ARCHIVE)] + code
        deps = deps | ({"pyFiles": modules} if given or modules else {})
        lists = (field for field in _LISTS if isinstance(deps.get(field), list))
        deps = deps | {field: list(map(placed, deps[field])) for field in lists}
        changes |= {"deps": deps} if deps else {}
    driver = spec.get("driver") or {}
    if isinstance(driver, dict) and isinstance(maps := driver.get("configMaps") or [], list):
        mount = {"name": config_map, "path": SHIPPED_DIR}
        changes["driver"] = driver | {"configMaps": [*maps, mount]}
    return spec | changes
