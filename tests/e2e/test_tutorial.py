"""The tutorial, as it is written."""

import pytest

from stoker.core.kube.kinds import CONFIG_MAP, SCHEDULE
from stoker.core.submission.shipping.config_map import shipped_in
from tests.support import manual
from tests.support.package_index import installed_wheel, package_index

PAGE = "start/tutorial.md"


@pytest.mark.spark
def test_each_command_prints_what_the_tutorial_shows(ns, new_namespace, start_operator, tmp_path):
    manual.save(PAGE, tmp_path)
    steps, empty = manual.commands(PAGE, "console"), new_namespace()
    with package_index(installed_wheel("pyyaml")) as (url, _):
        start_operator(f"--python-index={url}", namespaces=(ns.name, empty.name))
        assert [manual.type_in(ns, tmp_path, *step).returncode for step in steps] == [1, *[0] * 8]

    # The file for Git is all that another namespace needs.
    assert manual.type_in(empty, tmp_path, *steps[-1]).returncode == 0
    assert nightly(empty) == nightly(ns)
    empty.until(lambda: empty.get(SCHEDULE, "nightly").get("status", {}).get("nextRun"))


def nightly(ns):
    schedule = ns.get(SCHEDULE, "nightly")
    code = ns.get(CONFIG_MAP, shipped_in(schedule["spec"]["template"]))
    packages = schedule["metadata"]["annotations"]["stoker.dev/python-requirements"]
    return schedule["spec"], packages, code["data"], code["binaryData"]
