"""Programs that were written against the release's `stoker.core`."""

import ast
import doctest
import inspect
import re
from datetime import UTC, datetime

from stoker import core
from tests.support.manifests import application
from tests.upgrade.losses import losses


def test_the_releases_embedding_page_still_runs(release):
    page = release.text("docs/embedding.md")
    snippets = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(snippets, {}, "embedding.md", None, 0)
    result = doctest.DocTestRunner().run(test)
    assert (result.failed, result.attempted) == (0, page.count(">>> "))


def test_a_program_that_submits_as_the_releases_pages_say_makes_a_driver_with_no_finalizer():
    """Such a program would never remove it."""
    manifest, now = application(), datetime.now(UTC)
    manifest["metadata"] |= {"namespace": "team", "uid": "1", "generation": 1}
    app = core.decode_application(manifest).unwrap()
    nothing = core.observe(pods=[]).unwrap()
    steps = (
        core.render(app).unwrap().driver,
        *core.decide(app, nothing, core.policy_for(app, core.Policy()), now).steps,
        core.Pass.begin(core.decider(), app, now, nothing).step,
    )
    created = [step.body for step in steps if isinstance(step, core.Create)]
    drivers = [body["metadata"] for body in created if body["kind"] == "Pod"]
    assert [driver.get("finalizers") for driver in drivers] == [None, None, None]


def test_the_releases_queue_controller_finds_its_names_and_its_calls_fit(release):
    def of_core(node):
        return isinstance(node, ast.Attribute) and ast.unparse(node.value) == "core"

    nodes = list(ast.walk(ast.parse(release.text("examples/queue_controller.py"))))
    names = {node.attr for node in nodes if of_core(node)}
    assert "suspend_and_stop" in names
    assert names <= set(core.__all__)
    for call in (node for node in nodes if isinstance(node, ast.Call) and of_core(node.func)):
        if not any(isinstance(argument, ast.Starred) for argument in call.args):
            keywords = {each.arg: each.value for each in call.keywords}
            inspect.signature(getattr(core, call.func.attr)).bind(*call.args, **keywords)


def calling(thing):
    """What a caller relies on. Only a keyword-only parameter has no place to keep."""
    return {
        each["name"]: each | ({} if each["kind"] == "KEYWORD_ONLY" else {"place": place})
        for place, each in enumerate(thing["parameters"])
    }


def test_every_public_name_keeps_its_attributes_and_its_parameters(surfaces):
    old, new = (
        {name: thing | {"parameters": calling(thing)} for name, thing in surface["core"].items()}
        for surface in surfaces
    )
    assert list(old["decide"]["parameters"]) == ["app", "observed", "policy", "now"]
    assert losses(old, new) == []


def test_no_public_name_requires_a_new_parameter(surfaces):
    old, new = (surface["core"] for surface in surfaces)
    required = [
        f"{name}({parameter})"
        for name in old
        for parameter, about in calling(new[name]).items()
        if parameter not in calling(old[name])
        if "default" not in about and not about["kind"].startswith("VAR_")
    ]
    assert required == []
