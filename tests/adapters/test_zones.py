import subprocess
import sys
from zoneinfo import ZoneInfo

import pytest

from stoker.adapters.zones import find_zone


@pytest.mark.parametrize("name", ["UTC", "Europe/Paris", "US/Eastern", "Etc/GMT+5"])
def test_an_iana_name_gives_its_zone(name):
    assert find_zone(name) == ZoneInfo(name)


@pytest.mark.parametrize("name", ["", "Paris", "Europe", "zone.tab", "../zoneinfo/UTC", "UTC\0"])
def test_any_other_name_gives_none(name):
    assert find_zone(name) is None


@pytest.mark.parametrize(("variable", "found"), [("Asia/Tokyo", "Asia/Tokyo"), ("XYZ-3", "None")])
def test_local_is_the_zone_of_the_process(variable, found):
    script = "from stoker.adapters.zones import find_zone; print(find_zone('Local'))"
    ran = subprocess.run(
        [sys.executable, "-c", script], env={"TZ": variable}, capture_output=True, text=True
    )
    assert ran.stdout.strip() == found, ran.stderr
