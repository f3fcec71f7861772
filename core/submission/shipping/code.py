"""Chooses a project's code: the folders that the user names, and what the main file imports.

A package is taken whole, with its data files, since no one can tell which of them it will open.
"""

from collections.abc import Collection, Iterable, Mapping
from posixpath import basename, dirname, join, normpath

from msgspec import Struct
from returns.pipeline import is_successful

from stoker.core.submission.python.requirements import OF_SPARK
from stoker.core.submission.shipping import left_out
from stoker.core.submission.shipping.disk import Disk, Entry
from stoker.core.submission.shipping.imports import imports_in

MOST_UNPACKED = 20_000_000
"""Bytes. Past this or MOST_FILES, no more is read."""
MOST_FILES = 10_000

_INIT = "__init__.py"
_DEEPEST = 100


class Code(Struct, frozen=True):
    """Each mapping is by the name in the archive, except `left_out`, which is by the path."""

    files: Mapping[str, bytes]
    sizes: Mapping[str, int]
    """Of every file that was found, also past the limits."""
    left_out: Mapping[str, str]
    errors: tuple[str, ...]


class _Folder(Struct, frozen=True):
    """A folder whose files are being added."""

    path: str
    name: str
    """Its name in the archive."""
    project: str
    """The real path out of which no symbolic link may lead."""
    above: tuple[str, ...] = ()
    """The real paths of the folders that it is in."""
    honours_gitignore: bool = True
    only_named: bool = False
    """It is left out, except for what the user has named in it."""


def code_of(
    main: str,
    sources: Iterable[bytes],
    folders: Iterable[str],
    named: Collection[str],
    provided: Iterable[str],
    disk: Disk,
) -> Code:
    """`main` is the path of a local main file, if there is one. Imports are looked for around it.

    The user has `named` files, which are shipped anyway. `sources` are those in Python, and
    `provided` the top-level modules that they hold.
    """
    found = _Search(disk, {each.real for each in filter(None, map(disk.entry, named))})
    for source in sources:
        found.imports |= imports_in(source)
    roots, taken = _roots(main, disk) if main else {}, {*OF_SPARK, *provided}
    found.add_imports(roots, taken)
    for folder in folders:
        found.add_named(folder)
        found.add_imports(roots, taken)
    return Code(found.files, found.sizes, found.left_out, tuple(found.errors))


def top_level(name: str) -> str:
    """The module or package that a name in an archive belongs to."""
    return name.partition("/")[0].removesuffix(".py")


def _roots(main: str, disk: Disk) -> dict[str, bool]:
    """Where to look for imports, in order, and whether a module there hides a standard one.

    These are the main file's folder, the folder that holds its package if it is in one, and the
    places that an editable install or PYTHONPATH usually adds: the project's top, and `src`.
    """
    own = outer = dirname(main) or "."
    for _ in range(_DEEPEST):
        if not disk.entry(join(outer, _INIT)):
            break
        outer = normpath(join(outer, ".."))
    tops = (outer,) if normpath(main).startswith("../") else (outer, ".")
    places = (own, *(normpath(join(top, each)) for top in tops for each in ("", "src")))
    # A package's own `types.py` is not what `import types` means.
    return {each: each == outer for each in places}


class _Search:
    def __init__(self, disk: Disk, named: set[str]) -> None:
        self._disk, self._named, self._total = disk, named, 0
        self._sources: dict[str, str] = {}
        self._walked: set[str] = set()
        self._looked_for: set[str] = set()
        self.imports: set[str] = set()
        self.files: dict[str, bytes] = {}
        self.sizes: dict[str, int] = {}
        self.left_out: dict[str, str] = {}
        self.errors: list[str] = []

    def add_named(self, path: str) -> None:
        """A package goes in under its name. Any other folder, such as `src`, holds packages."""
        if (real := self._real(path)) in self._walked:
            return
        name = basename(normpath(path)).strip(".") or basename(real)
        is_imported = name in {each.partition(".")[0] for each in self.imports}
        is_package = is_imported or (name != "src" and self._disk.entry(join(path, _INIT)))
        honours = not self._disk.is_ignored(path)
        self._add_folder(_Folder(path, name if is_package else "", real, (real,), honours))

    def add_imports(self, roots: Mapping[str, bool], taken: set[str]) -> None:
        """Adds what the files so far import, and in turn what that imports."""
        taken = taken | set(map(top_level, self.sizes))
        while new := sorted(self.imports - self._looked_for):
            self._looked_for.update(new)
            for top, _, rest in (each.partition(".") for each in new):
                places = (at for at in roots if roots[at] or not self._disk.is_standard(top))
                if top not in taken and any(self._add_module(each, top, rest) for each in places):
                    taken.add(top)

    def _add_module(self, root: str, top: str, rest: str) -> bool:
        """Looks in `root` as Python does, and says whether the module is there."""
        names = self._disk.names(root).value_or([])
        inside = self._disk.names(join(root, top)).value_or([]) if top in names else []
        if _INIT in inside:
            name = top
        elif f"{top}.py" in names:
            name = f"{top}.py"
        elif _has_module(inside, rest.partition(".")[0]):
            name = top
        else:
            return False
        self._add(_Folder(root, "", self._real(root)), name)
        return True

    def _add_folder(self, folder: _Folder) -> None:
        self._walked.add(folder.above[-1])
        names = self._disk.names(folder.path)
        if not is_successful(names):
            self.errors.append(f"{folder.path}: {names.failure()}")
        for name in names.value_or([]):
            if len(self.sizes) <= MOST_FILES and not left_out.is_bytecode(name):
                self._add(folder, name)

    def _add(self, folder: _Folder, name: str) -> None:
        path, entry = normpath(join(folder.path, name)), self._disk.entry(join(folder.path, name))
        if entry is None:
            self.left_out[path] = "it is a link that is broken, or leads out of the project"
            return
        is_named = entry.real in self._named
        holds_named = any(each.startswith(f"{entry.real}/") for each in self._named)
        why = "" if is_named or folder.only_named else self._objection(folder, path, entry)
        if why:
            self.left_out[path] = why + ", except for what you named" * holds_named
        is_left_out = not is_named and bool(why or folder.only_named)
        if is_left_out and not holds_named:
            return
        if entry.kind != "folder":
            self._add_file(path, join(folder.name, name), entry)
        elif entry.real in folder.above or len(folder.above) > _DEEPEST:
            self.left_out[path] = "it leads in a circle"
        else:
            inner = _Folder(
                path,
                join(folder.name, name),
                entry.real if is_named else folder.project,
                (*folder.above, entry.real),
                folder.honours_gitignore and not (is_named and self._disk.is_ignored(path)),
                is_left_out,
            )
            self._add_folder(inner)

    def _objection(self, folder: _Folder, path: str, entry: Entry) -> str:
        if entry.kind == "other":
            return "it is neither a file nor a folder"
        project, is_file = folder.project.rstrip("/") + "/", entry.kind == "file"
        if not f"{entry.real}/".startswith(project):
            return "it is a link that leads out of the project"
        # A link's own name may be harmless, while its target is hidden or a key.
        *above, last = entry.real.removeprefix(project).split("/")
        names = [(basename(path), is_file), (last, is_file), *((each, False) for each in above)]
        objections = [left_out.objection_to_name(*each) for each in names]
        if not is_file:
            inside = self._disk.names(path).value_or([])
            objections.append(left_out.objection_to_folder(last, inside))
        if folder.honours_gitignore and self._disk.is_ignored(path):
            objections.append(".gitignore covers it")
        return next(filter(None, objections), "")

    def _add_file(self, path: str, name: str, entry: Entry) -> None:
        if name in self._sources:
            if self._sources[name] != entry.real:
                self.errors.append(f"{path}: another folder has {name} too")
            return
        self._sources[name], self.sizes[name] = entry.real, entry.size
        self._total += entry.size
        if self._total > MOST_UNPACKED:
            return
        read = self._disk.read(path, entry.size)
        if not is_successful(read):
            self.errors.append(f"{path}: {read.failure()}")
            return
        content = read.unwrap()
        if entry.real not in self._named and (why := left_out.objection_to_content(name, content)):
            self.left_out[path] = why
            del self.sizes[name]
            return
        self.files[name] = content
        if name.endswith(".py"):
            self.imports |= imports_in(content)

    def _real(self, path: str) -> str:
        entry = self._disk.entry(path)
        return entry.real if entry else path


def _has_module(names: list[str], module: str) -> bool:
    """A folder with no `__init__.py` counts only if it has what is imported from it.

    Otherwise it merely shares its name with a library, as a folder `json` of data does.
    """
    if module == "*":
        return any(each.endswith(".py") for each in names)
    return module in names or f"{module}.py" in names
