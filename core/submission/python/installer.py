"""The program of the init container `stoker-python`. It runs in the job's image, on Python 3.8 up.

It fills one folder with the requirements, the wheels and the code, and packs that for Spark to give
to the executors. Its termination message is the only way in which it can tell the operator
anything: the versions, or the packages at fault. `api/python_packages.py` reads that.

Its arguments are the properties file to write, the one to copy first, its settings as JSON, and
then the requirements.
"""

SCRIPT = r'''
import json, os, re, shutil, subprocess, sys, tarfile, zipfile
from pathlib import Path
from urllib.parse import quote, urlsplit

written, given, settings, *requirements = sys.argv[1:]
settings = json.loads(settings)
site, scratch = Path(settings["site"]), Path(written).with_name("tmp")
NAME = r"([A-Za-z0-9][-\w.]*)"
# The first of these that pip's log matches says what went wrong. Some of them name the packages.
FAILURES = (
    ("NoPip", r"No module named pip"),
    ("NoSpace", r"No space left on device"),
    ("HashMismatch", r"DO NOT MATCH THE HASHES.*\s+" + NAME),
    ("HashMissing", r"(?:Hashes are required|must have their versions pinned).*\s+" + NAME),
    ("Conflict", r"Cannot install (.+?) because these"),
    ("WrongPython", r"Package '" + NAME + "' requires a different Python"),
    ("BuildFailed", r"Failed building wheel for " + NAME),
    ("BuildFailed", r"metadata-generation-failed|subprocess-exited-with-error|Command errored out"),
    ("Unauthorized", r"\b40[13] Client Error|HTTP error 40[13]"),
    ("Unreachable", r"Could not fetch URL \S+ (?!404)|Max retries exceeded|Read timed out"),
    ("NotFound", r"No matching distribution found for " + NAME),
    ("NotFound", r"HTTP error 404"),
    ("Failed", r""),
)


def report(*lines):
    print(*lines, sep="\n", flush=True)
    Path(settings["message"]).write_text("".join(line + "\n" for line in lines)[:4096])


def fail(why, *names):
    report(" ".join([why, *names[:20]]))
    sys.exit(1)


def normal(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def stand_in_for_pyspark():
    """An empty wheel of the image's version, so that pip fits the others to it and fetches none."""
    jars = Path(os.environ.get("SPARK_HOME", "/opt/spark"), "jars").glob("spark-core_*")
    versions = [re.search(r"-(\d+\.\d+\.\d+)", jar.name) for jar in jars]
    version = next((each[1] for each in versions if each), settings["sparkVersion"])
    wheel = scratch / f"pyspark-{version}-py3-none-any.whl"
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: pyspark\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"pyspark-{version}.dist-info/{name}", text)
    if not any("--hash" in each for each in requirements):
        return wheel.as_uri()
    import hashlib
    return f"{wheel.as_uri()} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}"


def is_old_pip():
    from importlib.metadata import distributions
    return any(re.match(r"1\d\.|20\.[012]\b", each.version) for each in distributions(name="pip"))


def install():
    env = dict(os.environ, TMPDIR=str(scratch), PIP_NO_INPUT="1", PIP_ROOT_USER_ACTION="ignore")
    user, password = (env.pop("STOKER_INDEX_" + key, "").strip() for key in ("USER", "PASSWORD"))
    url = urlsplit(settings["index"])
    if url.scheme == "http":
        env["PIP_TRUSTED_HOST"] = f"{env.get('PIP_TRUSTED_HOST', '')} {url.netloc}".strip()
    if url.scheme:
        # pip takes a name for a token, and hides it, only if no colon follows.
        login = f"{quote(user, '')}:{quote(password, '')}".rstrip(":")
        env["PIP_INDEX_URL"] = url._replace(netloc=f"{login}@{url.netloc}".lstrip("@")).geturl()
    listed, log = scratch / "requirements.txt", scratch / "pip.log"
    listed.write_text("\n".join([stand_in_for_pyspark(), *requirements]), "utf-8-sig")
    log.touch()
    pip = subprocess.Popen(
        [sys.executable, "-m", "pip", "install", "--target", site, "--requirement", listed]
        + ["--log", log, "--no-user", "--no-compile", "--no-cache-dir", "--progress-bar", "off"]
        + ["--disable-pip-version-check", *([] if is_old_pip() else ["--no-warn-conflicts"])],
        env=env, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        encoding="utf-8", errors="replace",
    )
    printed = []
    for line in pip.stdout:
        line = re.sub(r"://[^/\s]+@", "://****@", line)
        printed.append(line)
        print(line, end="", flush=True)
    if pip.wait():
        explain("".join(printed), log.read_text("utf-8", "replace"))
    # Before 20.3, pip installs what conflicts, and mentions that among the image's own conflicts.
    for name in re.findall(NAME + r" \S+ has requirement .* but you'll have", "".join(printed)):
        if normal(name) in (normal(each.name.partition("-")[0]) for each in site.glob("*-info")):
            fail("Conflict", name)


def explain(printed, log):
    """Only the log has the index's answers, and only those for the missing package count."""
    missing = re.findall("No matching distribution found for " + NAME, printed)[-1:]
    last = missing or re.findall(r"^Collecting " + NAME, printed, re.MULTILINE)[-1:]
    page = "/" + normal(missing[0]) + "/" if missing else "\0"
    text = "\n".join([printed, *(line for line in log.splitlines() if page in line)])
    # In a conflict, pip calls a requirement by its line. The first is the stand-in's.
    for number, line in enumerate(["pyspark", *requirements], 1):
        text = text.replace(f"-r {scratch}/requirements.txt (line {number})", line.split()[0])
    for why, pattern in FAILURES:
        found = re.search(pattern, text)
        if found:
            named = re.findall(r"(?:^|, | and )" + NAME, found[1]) if found.groups() else last
            fail(why, *named)


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        tops = {re.sub(r"(/__init__)?\.py$", "", name) for name in archive.namelist()}
        for top in filter(str.isidentifier, tops):
            shutil.rmtree(site / top, ignore_errors=True)
        for entry in archive.infolist():
            entry.filename = re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", entry.filename)
            if entry.filename:
                archive.extract(entry, site)


def owned_by_root(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    entry.mode |= 0o755 if entry.isdir() else 0o644
    return entry


os.umask(0o022)
for folder in (site, scratch):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
try:
    if requirements:
        install()
finally:
    shutil.rmtree(scratch)
for path in settings["unpack"]:
    try:
        unpack(path)
    except (OSError, zipfile.BadZipFile) as error:
        print(error, flush=True)
        fail("BadArchive", Path(path).stem.partition("-")[0])
for name in settings["ofSpark"]:
    for folder in (site / name, *site.glob(name + "-*.dist-info")):
        shutil.rmtree(folder, ignore_errors=True)

versions, native = [], []
for info in sorted(site.glob("*.dist-info"), key=lambda each: each.name.lower()):
    name, _, version = info.stem.partition("-")
    name = normal(name)
    versions.append(f"{name}=={version}")
    tags = (info / "WHEEL").read_text("utf-8", "replace") if (info / "WHEEL").exists() else ""
    if re.search(r"^Tag: (?!.*-none-any\s*$)", tags, re.MULTILINE):
        native.append(name)
if native and not settings["oneImage"]:
    fail("NativeCode", *native)

with tarfile.open(settings["archive"], "w:gz", compresslevel=1) as archive:
    archive.add(site, ".", filter=owned_by_root)
# The main file runs from here, and finds beside it what was beside it in the project.
for path in Path(settings["beside"]).iterdir() if settings["beside"] else ():
    if path.is_file() and not (site / path.name).is_dir():
        shutil.copyfile(path, site / path.name)

# Spark puts this zip on the driver's path. As Python starts, the folder takes the zip's place, and
# the image's own sitecustomize runs. Python ignores the error if there is none.
with zipfile.ZipFile(f"{site}.zip", "w") as archive:
    archive.writestr("sitecustomize.py", f"""import sys
sys.path[:] = [{str(site)!r} if p.endswith("/{site.name}.zip") else p for p in sys.path]
del sys.modules[__name__]
import sitecustomize
""")

path = settings["path"] + [settings["ownPath"] or os.environ.get("PYTHONPATH", "")]
path = ":".join(filter(None, path)).replace("\\", "\\\\").replace("\n", "\\n")
line = f"\n\nspark.executorEnv.PYTHONPATH={path}\n"
Path(written).write_bytes(Path(given).read_bytes() + line.encode())
report(f"Installed {len(versions)}", *versions)
'''
