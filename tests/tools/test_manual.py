import doctest
import re
from textwrap import dedent
from types import SimpleNamespace

import pytest
from msgspec.structs import fields

from stoker import core
from stoker.core.api.causes import CauseClass, ExecutorDeaths
from stoker.core.api.status import PastRun, Status
from stoker.core.application.policy import SETTINGS, Policy
from tests.support.builders import executor
from tests.support.conversation import Conversation, Job
from tools.docs.generated import PAGES, ROOT, regenerated


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [(page.parent / (target or page.name), anchor) for target, anchor in found]


def anchors(page):
    """As GitHub makes them from headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert text == regenerated(text), "run `make docs`"
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_the_readmes_table_has_every_page():
    table = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
    listed = {ROOT / target for target in re.findall(r"\]\(([^)#]+)\)", table)}
    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_the_manual_stays_short():
    pages = [page for page in PAGES if page.name != "CHANGELOG.md"]
    assert sum(len(page.read_text().split()) for page in pages) < 28_700


def test_a_test_reads_every_guide():
    readers = ("tests/e2e/test_guides.py", "tests/support/clients.py")
    tests = "".join((ROOT / file).read_text() for file in readers)
    read = set(re.findall(r'"guides/([\w-]+)', tests))
    assert read == {page.stem for page in (ROOT / "docs/guides").glob("*.md")}


def test_the_map_has_every_folder_of_the_source():
    tree = (ROOT / "ARCHITECTURE.md").read_text()
    folders = {
        p.parent.name
        for top in ("core", "adapters", "app", "tools")
        for p in (ROOT / top).rglob("*.py")
    }
    assert [name for name in sorted(folders) if f"{name}/" not in tree] == []


def test_every_path_that_the_manual_names_exists():
    named = re.compile(r"`((?:core|adapters|app|tools|tests|deploy|examples)/[\w/.-]*)`")
    paths = {path for page in PAGES for path in named.findall(page.read_text())}
    assert len(paths) > 20
    assert [path for path in sorted(paths) if not (ROOT / path).exists()] == []


def test_every_annotation_that_sets_a_policy_is_described():
    text = (ROOT / "docs/reference/lifecycle.md").read_text().partition("\n## Annotations\n")[2]
    names = [each.name for each in SETTINGS.values() if each.annotation]
    assert sorted(re.findall(r"^\| `([a-z]+(?:-[a-z]+)*)` \|", text, re.MULTILINE)) == sorted(names)


def test_the_embedding_pages_snippets_run_and_it_names_the_whole_api():
    text = (ROOT / "docs/embedding.md").read_text()
    snippets = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(snippets, {}, "page", None, 0)
    )
    assert (result.failed, result.attempted > 10) == (0, True)
    assert [name for name in core.__all__ if f"`{name}" not in text] == []


def test_every_cause_and_every_field_of_the_status_is_described():
    causes, status = (
        (ROOT / "docs/reference" / page).read_text() for page in ("causes.md", "status.md")
    )
    assert [each for each in CauseClass if f"`{each}`" not in causes] == []
    names = [
        field.encode_name for shape in (Status, PastRun, ExecutorDeaths) for field in fields(shape)
    ]
    assert [name for name in names if f"`{name}" not in status] == []


def test_every_event_is_described():
    files = [*(ROOT / "core").rglob("*.py"), *(ROOT / "app/runtime").rglob("*.py")]
    recorded = r'(?:RecordEvent\(\s*"\w+"|Finding\(\s*False),\s*"(\w+)"'
    reasons = {reason for file in files for reason in re.findall(recorded, file.read_text())}
    text = (ROOT / "docs/reference/status.md").read_text()
    assert len(reasons) > 20
    assert [reason for reason in sorted(reasons) if f"`{reason}`" not in text] == []


def contributing_example(containing):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(), re.DOTALL)
    (block,) = (each for each in blocks if containing in each)
    names = {}
    exec(dedent(block), names)
    return names


def test_the_example_of_a_kind_works():
    kind = contributing_example("SHORTCUTS = ")["SHORTCUTS"]
    shortcut = Conversation(
        {"metadata": {"name": "a", "namespace": "team", "uid": "1"}, "spec": {"host": "b.org"}},
        kind.decode,
        lambda shortcut, observed, now: kind.decide(shortcut, observed, Policy(), now),
    )
    assert shortcut.talk(0) == ["create Service a", "write Ready", "rest"]
    assert (shortcut.get("a", "Service")["spec"]["externalName"], shortcut.talk(1)) == (
        "b.org",
        ["rest"],
    )


def test_the_example_of_a_policy_works_and_is_not_one_that_exists():
    rule = contributing_example("def too_many_deaths")["too_many_deaths"]
    job = Job().running().put(executor(1, "Failed"))
    job.talk(10)
    ends = [rule(job.subject.status, SimpleNamespace(most_executor_deaths=n)) for n in (0, 1, 2)]
    assert [end and end.reason for end in ends] == [None, "1 executors died", None]
    assert "most_executor_deaths" not in SETTINGS
