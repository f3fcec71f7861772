"""`stoker backfill`, and the record of ticks, on a real API server."""

import json

from stoker.core.kube.kinds import APPLICATION, SCHEDULE
from tests.e2e.test_schedules import runs, schedule, status
from tests.support.dashboard import Dashboard
from tests.support.manifests import application
from tests.support.proxy import Hold

NIGHTLY = {"schedule": "30 0 * 6 *", "timeZone": "Europe/Paris", "concurrencyPolicy": "Forbid"}
DAYS = "--from=2020-06-01", "--to=2020-06-03"


def record(ns):
    ticks = status(ns).get("stoker", {}).get("ticks", ())
    return [(each["first"], each["last"], each["outcome"]) for each in ticks]


def running(ns):
    """The one run that is under way, once its driver runs."""
    (name,) = ns.until(lambda: [name for name in runs(ns) if ns.state(name) == "RUNNING"])
    return name


def finish(ns, script):
    """End the run that is under way, and give the date that its driver was told."""
    name = running(ns)
    (container,) = ns.driver(name)["spec"]["containers"]
    ns.play(f"{name}-driver", script)
    ns.until(lambda: name not in runs(ns))
    return next(e["value"] for e in container["env"] if e["name"] == "STOKER_SCHEDULED_DATE")


def test_a_backfill_runs_each_day_in_turn_and_a_second_one_only_what_failed(ns, operator):
    ns.create(schedule(template=application(timeToLiveSeconds=0)["spec"], suspend=True, **NIGHTLY))
    asked = ns.stoker("backfill", "cron", *DAYS)
    assert asked.stdout == "scheduledsparkapplication/cron backfill requested: 3 ticks to run\n"
    assert "a backfill is under way" in ns.stoker("backfill", "cron", *DAYS).stderr
    assert ns.stoker("wait", "cron", "--timeout=0.1s").returncode == 4
    dates = [finish(ns, script) for script in ("exit 0", "exit 0", "exit 1")]
    assert dates == ["2020-06-01", "2020-06-02", "2020-06-03"]
    waited = ns.stoker("wait", "schedule/cron")
    assert (waited.returncode, "2 succeeded, 1 failed" in waited.stderr) == (1, True)
    explained = json.loads(ns.stoker("explain", "cron", "-ojson").stdout)
    assert [each["outcome"] for each in explained["ticks"]] == ["Succeeded", "Failed"]

    ns.patch(SCHEDULE, "cron", {"spec": {"template": application(script="exit 0")["spec"]}})
    again = ns.stoker("backfill", "cron", *DAYS, "--wait")
    assert again.returncode == 0, again.stderr
    assert again.stdout.splitlines() == [
        "scheduledsparkapplication/cron backfill requested: 1 tick to run",
        "skipping 2020-05-31T22:30:00Z to 2020-06-01T22:30:00Z: Succeeded",
    ]
    assert record(ns) == [("2020-05-31T22:30:00Z", "2020-06-02T22:30:00Z", "Succeeded")]


def test_a_cancelled_backfill_lets_its_run_end_and_starts_no_other(ns, operator):
    ns.create(schedule(template=application(timeToLiveSeconds=0)["spec"], suspend=True, **NIGHTLY))
    assert "no backfill to wait for" in ns.stoker("wait", "cron").stderr
    for flags, said in (
        (["--from=June", "--to=2020-06-03"], "'--from': expected a date"),
        (["--from=2020-06-03"], "needs both --from and --to"),
        (["--from=2020-06-03", "--to=2020-06-01"], "--to is before --from; swap them"),
        (["--from=2020-07-01", "--to=2020-07-02"], "no tick has come in those days"),
        (["--cancel"], "no backfill is under way"),
    ):
        assert said in ns.stoker("backfill", "cron", *flags).stderr
    ns.stoker("backfill", "cron", *DAYS)
    running(ns)
    assert ns.stoker("backfill", "cron", "--cancel").returncode == 0
    assert ns.stoker("wait", "cron").returncode == 3
    finish(ns, "exit 0")
    assert (runs(ns), [outcome for _, _, outcome in record(ns)]) == ([], ["Succeeded"])


def test_a_run_gets_no_driver_while_the_schedules_status_cannot_be_written(
    ns, start_operator, proxy
):
    start_operator(proxy=proxy)
    template = application(script="exit 0", timeToLiveSeconds=0)["spec"]
    ns.create(schedule(schedule="@every 24h", template=template))
    ns.until(lambda: status(ns).get("nextRun"))
    hold = proxy.inject(Hold(), verb="update", resource="scheduledsparkapplications/status")
    tick = ns.get(SCHEDULE, "cron")["metadata"]["creationTimestamp"]
    ns.patch(SCHEDULE, "cron", {"status": {"nextRun": tick}}, "status")
    ns.until(lambda: hold.hits)
    (name,) = runs(ns)
    assert "its schedule has not let it start yet" in ns.stoker("explain", name).stdout
    assert (ns.pods(name), "status" in ns.get(APPLICATION, name)) == ([], False)
    hold.remove()
    ns.until(lambda: record(ns) == [(tick, tick, "Succeeded")] and not runs(ns))


def test_the_dashboard_shows_runs_by_their_tick_and_the_ticks_that_failed(ns, operator, tmp_path):
    ns.create(schedule("exit 1", suspend=True, **NIGHTLY))
    done = ns.stoker("backfill", "cron", "--from=2020-06-01", "--to=2020-06-01", "--wait")
    assert done.returncode == 1, done.stderr
    with Dashboard(tmp_path, ns.environment()) as dashboard:
        page = dashboard.get(f"/schedules/{ns.name}/cron").text
    runs_part, _, ticks_part = page.partition('id="events"')[0].partition('id="ticks"')
    assert "Backfill of 2020-06-01 to 2020-06-01 finished: 0 succeeded, 1 failed" in runs_part
    assert "2020-05-31 22:30:00" in runs_part
    assert ("2020-05-31 22:30:00" in ticks_part, "Failed</span>" in ticks_part) == (True, True)
