"""The operator keeps the last good defaults."""

from stoker.app.defaults import Defaults
from stoker.core import Platform, Policy


def test_a_typo_is_refused_once_there_are_good_defaults_to_keep(tmp_path):
    defaults = Defaults(Policy(platform=Platform(conf_dir=str(tmp_path))))

    def after(memory):
        (tmp_path / "spark-defaults.conf").write_bytes(b"spark.driver.memory " + memory)
        changed = defaults.reload()
        text = defaults.flags.platform.conf_files["spark-defaults.conf"]
        return changed, defaults.valid, text.split()[1]

    assert after(b"1.5g") == (True, False, "1.5g")
    assert after(b"2g") == (True, True, "2g")
    assert (defaults.reload(), defaults.valid) == (False, True)
    assert after(b"2.25g") == after(b"\xff") == (False, False, "2g")
    assert after(b"300g") == (True, True, "300g")
