"""Ticks in every IANA zone, against a calculation that shares nothing with cronsim.

It walks through UTC a quarter of an hour at a time, and reads the zone's wall clock. Since 2012,
every zone has changed its clocks on a quarter of an hour.
"""

import random
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

import pytest

from stoker.core.schedule.backfill_request import BackfillRequest, period_of
from stoker.core.schedule.cron import latest_tick, parse_timetable, tick_after
from stoker.core.schedule.runs import date_of

STEP, WEEK = timedelta(minutes=15), timedelta(days=7)


def windows(zone, chance):
    """Quarter-hours for days around each change of the clocks in one year, or around any day."""
    start = datetime(chance.randrange(2012, 2036), 1, 1, tzinfo=UTC)
    weeks = [start + n * WEEK for n in range(53)]
    changes = [a for a, b in pairwise(weeks) if offset(a, zone) != offset(b, zone)]
    for week in changes or [chance.choice(weeks)]:
        days = [week + timedelta(days=n) for n in range(8)]
        day = next((a for a, b in pairwise(days) if offset(a, zone) != offset(b, zone)), week)
        yield [day + n * STEP for n in range(-64, 160)]


def offset(moment, zone):
    return moment.astimezone(zone).utcoffset()


def expected_ticks(moments, walls, minutes, hours):
    """With no hours, every match counts. A fixed time counts once, as the clock first passes it."""
    ticks, furthest = [], walls[0]
    for moment, wall in zip(moments[1:], walls[1:], strict=True):
        passed = [furthest + n * STEP for n in range(1, (wall - furthest) // STEP + 1)]
        furthest = max(furthest, wall)
        if any(
            each.minute in minutes and (not hours or each.hour in hours)
            for each in (passed if hours else [wall])
        ):
            ticks.append(moment)
    return ticks


def test_ticks_their_dates_and_a_backfills_days_in_every_zone():
    chance, zones = random.Random(22), sorted(available_timezones())
    assert len(zones) > 400
    for zone in map(ZoneInfo, zones):
        for moments in windows(zone, chance):
            walls = [each.astimezone(zone).replace(tzinfo=None) for each in moments]
            check_days(zone, moments, walls)
            hours = sorted(chance.sample([23, 0, 1, 2, 3], chance.choice([0, 1, 2, 3, 4])))
            minutes = sorted(chance.sample([0, 15, 30, 45], 1 + bool(hours)))
            check_ticks(zone, moments, minutes, hours, walls)


@pytest.mark.parametrize("hours", [[], [1], [2]])
@pytest.mark.parametrize("minute", [0, 15, 30, 45])
def test_where_the_clocks_change_by_half_an_hour(minute, hours):
    zone = ZoneInfo("Australia/Lord_Howe")
    for moments in windows(zone, random.Random(1)):
        walls = [each.astimezone(zone).replace(tzinfo=None) for each in moments]
        check_ticks(zone, moments, [minute], hours, walls)


def check_ticks(zone, moments, minutes, hours, walls):
    text = f"{','.join(map(str, minutes))} {','.join(map(str, hours)) or '*'} * * *"
    timetable, expected = (
        parse_timetable(text, zone).unwrap(),
        expected_ticks(moments, walls, minutes, hours),
    )
    found = [tick_after(timetable, each) for each in (moments[0], *expected[:-1])]
    assert found == expected, (zone, text)
    if len(hours) == 1:
        assert latest_tick(timetable, expected[-2:][0], moments[-1]) == expected[-1], (zone, text)


def check_days(zone, moments, walls):
    day: date = walls[len(walls) // 2].date()
    within = [moment for moment, wall in zip(moments, walls, strict=True) if wall.date() == day]
    request = BackfillRequest(first_day=day, last_day=day, uid="")
    start, end = period_of(request, zone, moments[-1] + WEEK).unwrap()
    assert (start, end + timedelta(seconds=1)) == (within[0], within[-1] + STEP), (zone, day)
    assert date_of(start, zone) == date_of(end, zone) == day.isoformat(), (zone, day)
