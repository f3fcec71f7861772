"""Scripts and Deployments that were written for the release's command line."""

from tests.upgrade.losses import losses


def test_every_program_command_and_flag_remains_with_its_default_and_its_variable(surfaces):
    old, new = surfaces
    assert old["commands"]["run"]["--max-retry-wait"]["default"] == 300
    assert losses(old["programs"], new["programs"]) == []
    assert losses(old["commands"], new["commands"]) == []


def test_no_command_requires_anything_new(surfaces):
    old, new = (surface["commands"] for surface in surfaces)
    added = [(name, flag) for name in old for flag in new[name] if flag not in old[name]]
    assert [(name, flag) for name, flag in added if "default" not in new[name][flag]] == []
