"""What `stoker.dev/python-requirements` may hold."""

from tests.core.connect.servers import Connect
from tests.core.submission.python.installing import arguments, asking
from tests.core.submission.rendering import plan, problems
from tests.support.tables import cases

PATH = "metadata.annotations[stoker.dev/python-requirements]: "
HASH = " --hash=sha256:" + "a" * 64
MALFORMED = (
    "is not a requirement; expected one on each line, such as pandas==2.2.3 or "
    "shop @ https://example.com/shop.whl"
)
CREDENTIAL = "has a credential in its URL; write ${NAME} for a variable of the driver"
INDEX = "cannot choose an index; name it in the annotation stoker.dev/python-index"
LONG = "is longer than 1000 characters or 1000 hashes"


def test_pip_gets_each_line_without_comments_or_sparks_own_packages():
    lines = [
        "shop[fast]>=1,<2 ; python_version > '3.8'",
        "a @ git+ssh://git@host/a.git#egg=a",
        "b @ https://${USER}:${WORD}@host/b.whl",
        "c @ https://${TOKEN}@host/c.whl",
        "d" * 1000 + HASH * 1000,
    ]
    text = f"# locked\r\n\r\n\tyaml==6 \\\r\n {HASH} \\\n{HASH}\n  # via a\nPySpark  # ours\n"
    assert arguments(plan(asking(text + "\n".join(lines) + "\nlast \\")).driver)[4:] == [
        f"yaml==6{HASH}{HASH}",
        *lines,
        "last",
    ]


@cases(
    ("line", "why"),
    {
        "one sign": ("a=1", MALFORMED),
        "two on a line": ("a, b", MALFORMED),
        "a file": ("requirements.txt", MALFORMED),
        "a wheel": ("shop-1-py3-none-any.whl", MALFORMED),
        "a URL with no name": ("git+https://host/a.git", MALFORMED),
        "a broken URL": ("a @ https://[host/a.whl", MALFORMED),
        "a control character": ("a @ https://host/\0", MALFORMED),
        "a short hash": ("a --hash=sha256:aa", MALFORMED),
        "an option after it": ("a --no-binary :all:", MALFORMED),
        "deep markers": ("a;" + "(" * 990, MALFORMED),
        "an index": ("-i https://u:hunter2@host", INDEX),
        "another index": ("--extra-index-url=https://host", INDEX),
        "an option": (
            "-r other.txt",
            "is an option of pip that Stoker does not pass on; list only packages",
        ),
        "a password": ("a @ https://u:hunter2@host/a.whl", CREDENTIAL),
        "a token": ("a @ git+https://hunter2@host/a.git", CREDENTIAL),
        "a password for ssh": ("a @ git+ssh://git:hunter2@host/a.git", CREDENTIAL),
        "a long line": ("a" * 1001, LONG),
        "many hashes": ("a" + HASH * 1001, LONG),
    },
)
def test_a_bad_line_is_refused_by_its_number_and_never_quoted(line, why):
    assert problems(asking(f"good \\\n==1\n# c\n{line} \\\n\ngood")) == [f"{PATH}line 4 {why}"]


def test_there_may_be_a_thousand():
    assert len(arguments(plan(asking("a\n" * 1000)).driver)[4:]) == 1000
    assert problems(asking("=\n" * 1001)) == [PATH + "has more than 1000 requirements"]


def test_an_extra_of_pyspark_is_not_dropped_in_silence():
    [warning] = plan(asking("pyspark[sql,ml]\npy4j\nshop[fast]")).warnings
    assert warning.startswith(PATH + "pyspark[ml,sql] installs nothing, as the image has PySpark")


def test_where_they_have_no_effect_the_user_is_warned():
    jar = plan(asking(), mainApplicationFile="local:///a.jar", mainClass="A")
    assert jar.warnings == (PATH + "has no effect without a .py main file",)
    assert plan(asking()).warnings == ()
    assert PATH + "has no effect on a Connect server" in str(Connect().edit(asking()).talk(0))
