import doctest
import re

import pytest

from stoker import core
from stoker.core.api.status import State
from tools.docs.diagram import transitions
from tools.docs.generated import PAGES, ROOT, regenerated


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert text == regenerated(text), "run `make docs`"
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_diagram_reaches_every_state():
    assert {new for _, new in transitions()} == set(State) - {State.NEW}


def test_the_embedding_pages_snippets_run_and_it_names_the_whole_api():
    text = (ROOT / "docs/embedding.md").read_text()
    snippets = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(snippets, {}, "page", None, 0)
    )
    assert (result.failed, result.attempted > 10) == (0, True)
    assert [name for name in core.__all__ if f"`{name}" not in text] == []
