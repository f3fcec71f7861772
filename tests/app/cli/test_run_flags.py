"""What `stoker run` makes of the flags whose meaning Kubeflow 2.6 set."""

import click
import pytest

from stoker.app.cli.commands.run import run_options, settings_from


def settings(*flags):
    return click.command("run")(run_options(lambda **given: settings_from(**given))).main(
        list(flags), standalone_mode=False
    )


@pytest.mark.parametrize(
    ("gates", "seconds", "idle"),
    [
        ("", 60, ()),
        ("DefaultTimeToLive=true,RestSubmitter=true", 60, ("feature-gates=RestSubmitter",)),
        (
            "DefaultTimeToLive=false",
            0,
            ("default-time-to-live-seconds with DefaultTimeToLive=false",),
        ),
    ],
)
def test_only_a_gate_that_is_turned_off_stops_the_default_time_to_live(gates, seconds, idle):
    made = settings("--default-time-to-live-seconds=60", f"--feature-gates={gates}")
    assert (made.policy.default_time_to_live, made.without_effect) == (seconds, idle)


def test_an_account_and_a_path_are_taken():
    made = settings("--default-service-account=spark", "--metrics-endpoint= stats")
    assert (made.policy.platform.default_service_account, made.metrics_endpoint) == (
        "spark",
        "/stats",
    )


def test_a_python_index_is_taken_and_its_secret_only_with_it():
    made = settings("--python-index=https://a/simple", "--python-index-secret=b").policy.platform
    assert (made.python_index, made.python_index_secret) == ("https://a/simple", "b")
    with pytest.raises(click.UsageError, match="--python-index-secret needs --python-index"):
        settings("--python-index-secret=b")
    with pytest.raises(click.BadParameter, match="must not hold credentials") as refused:
        settings("--python-index=https://u:hunter2@a")
    assert "hunter2" not in refused.value.format_message()


@pytest.mark.parametrize(
    "flag",
    [
        "--python-index=a",
        "--python-index-secret=A_b",
        "--default-service-account=A_b",
        "--metrics-endpoint=/a b",
        "--metrics-endpoint=/{",
    ],
)
def test_a_bad_value_is_refused_by_its_flags_name(flag):
    with pytest.raises(click.BadParameter) as refused:
        settings(flag)
    assert flag.partition("=")[0] in refused.value.format_message()


def test_no_rate_is_limited_by_default():
    """Kubeflow allows 20 API calls and 10 retries a second."""
    made = settings()
    assert (made.kube_api_qps, made.max_submissions_per_minute) == (0, 0)
