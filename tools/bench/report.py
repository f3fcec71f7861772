"""The figures against their targets, as a Markdown table, and the burst as a plot."""

from statistics import mean, stdev

from tests.support.release import LAST_RELEASE


def rows(found):
    """(measure, target, what was measured, whether the target is met)"""
    size = found["size"]
    if "floor" in found:
        ours, floor, real = found["operator"], found["floor"], found["spark_submit"]["per_second"]
        share, times = ours["per_second"] / floor["per_second"], ours["per_second"] / real
        yield (
            f"Burst of {size['burst']:,}: submitted per second",
            "90% of the floor, 200 × spark-submit",
            f"{ours['per_second']:.1f}: {share:.0%} of the floor ({floor['per_second']:.1f}), "
            f"{times:.0f} × spark-submit ({real:.2f})",
            share >= 0.9 and times >= 200,
        )
        for title, key in (
            ("Created to driver pod, p50", "latency_ms"),
            ("CPU per submission", "cpu_ms"),
        ):
            ratio = ours[key] / max(floor[key], 1e-9)
            said = f"{ours[key]:.1f} ms: {ratio:.2f} × the floor ({floor[key]:.1f} ms)"
            yield title, "2 × the floor", said, ratio <= 2
    if "release" in found:
        yield from _against_release(found["operator"]["rounds"], found["release"]["rounds"])
    if calls := found.get("calls"):
        yield _calls(calls, found.get("release_calls"))
    if life := found.get("life"):
        totals = [calls.total() - calls["sparkrecords"] for calls in life.values()]
        said = (
            f"{total} with {n} ({calls['events']} events), and {calls['sparkrecords']} for the "
            "namespace's record"
            for total, (n, calls) in zip(totals, life.items(), strict=True)
        )
        target = "20 with 10 executors, and no more with 100"
        yield (
            "Calls in an application's life",
            target,
            "; ".join(said),
            totals[-1] <= totals[0] <= 20,
        )
    for times in filter(None, (found.get("listing"), found.get("full", {}).get("listing"))):
        yield _listing(**times)
    if waits := found.get("verdicts"):
        said = f"p99 {waits['p99_s']:.2f} s, p50 {waits['p50_s']:.2f} s, of {waits['exits']} exits"
        yield (
            "Driver exit to final status, during a burst",
            "p99 under 1 s",
            said,
            waits["p99_s"] < 1,
        )
    if "isolation" in found:
        yield _isolation(size["hung_reruns"], **found["isolation"])
    if "queue" in found:
        yield from _queue(size["queued"], found["queue"])
    if "waiting" in found:
        yield from _waiting(size["waiting"], found["waiting"])
    if "full" in found:
        yield from _scale(size["applications"], found["tenth"], found["full"])
    if pages := found.get("full", {}).get("dashboard"):
        yield _dashboard(size["applications"], pages)
    if "sampling" in found:
        yield from _sampling(size, found["sampling"])
    if records := found.get("records"):
        more = records["full_mb"] - records["small_mb"]
        yield (
            f"{size['records']} namespaces of full records, each being written",
            "100 MB more than with one run in each",
            f"{more:.0f} MB more ({records['full_mb']:.0f} MB); a record is {records['kb']:.0f} kB",
            more <= 100,
        )
    if pages := found.get("usage"):
        yield _usage(size["records"], pages)
    if crowd := found.get("crowd"):
        rate, during, beside = (
            crowd[k] for k in ("status_writes_per_second", "latency_during_ms", "latency_beside_ms")
        )
        yield (
            f"One application with {size['executors']:,} executors churning",
            "about 1 status write a second; others' latency unchanged",
            f"{rate:.2f} a second; {during:.1f} ms, against {beside:.1f} ms under unrelated churn",
            rate <= 1.2 and during <= 1.2 * beside,
        )
    if events := found.get("events"):
        said = f"{events['early_mb']:.0f} MB after a tenth, {events['late_mb']:.0f} MB after all"
        yield (
            f"{events['events']:,} executor events",
            "memory flat",
            said,
            events["late_mb"] <= 1.1 * events["early_mb"],
        )
    if slowest := found.get("failover"):
        yield (
            "Failover, the slowest round",
            "3 s after SIGTERM; 18 s (the lease and 3 s) after SIGKILL",
            f"{slowest['sigterm_s']:.1f} s; {slowest['sigkill_s']:.1f} s",
            slowest["sigterm_s"] < 3 and slowest["sigkill_s"] < 18,
        )
    if "growth" in found:
        yield _growth(found["growth"])
    if "limits" in found:
        yield from _limits(found["limits"])
    if "startup" in found:
        yield from _startup(**found["startup"])


def _queue(count, queue):
    states = ", ".join(f"{number} {state}" for state, number in sorted(queue["states"].items()))
    yield (
        f"{count} mixed jobs in a quota that holds about five",
        "none fails or starves, and each runs once",
        f"{states}; {queue['drivers']} drivers in {queue['seconds']:.0f} s",
        queue["states"] == {"COMPLETED": count} and queue["drivers"] == count,
    )
    yield (
        "Freed room given out",
        "p99 under 1 s",
        f"p99 {queue['p99_s']:.2f} s, p50 {queue['p50_s']:.2f} s, of {queue['given_out']} pods' "
        f"room; elastic jobs took that of {queue['taken_by_executors']} more",
        queue["p99_s"] < 1,
    )
    yield (
        "The quota while a job waits, on average",
        "90% used or reserved",
        f"{queue['held']:.1%}; {queue['used']:.1%} used "
        f"({queue['used_by_quota_status']:.1%} by the quota's status); "
        f"{queue['too_small']:.1%} was free but too small for any waiting job",
        queue["held"] >= 0.9,
    )


def _waiting(count, line):
    ratio = line["full_cpu_ms"] / max(line["tenth_cpu_ms"], 1e-9)
    yield (
        f"CPU per admission with {count:,} waiting",
        f"2 × that with {count // 10:,}",
        f"{line['full_cpu_ms']:.1f} ms: {ratio:.2f} × ({line['tenth_cpu_ms']:.1f} ms)",
        ratio <= 2,
    )
    yield (
        f"Writes for {line['waiting']:,} jobs that only waited",
        "none but events",
        f"{line['writes']}, and {line['records']} of the record; "
        f"{line['events']:,} event writes for all {line['jobs']:,} jobs; "
        f"{line['idle_cpu_percent']:.1f}% CPU while nothing moves",
        not line["writes"] and line["records"] <= 1,
    )


def _sampling(size, found):
    young, steady, calm, behind = (found[span] for span in ("young", "steady", "calm", "behind"))
    yield (
        f"Sampling {size['drivers']:,} running drivers",
        "a quarter of a core",
        f"{steady['cores']:.2f} of a core for {steady['samples']:,} samples and "
        f"{steady['writes']:,.0f} writes; {young['cores']:.2f} just after they start; "
        f"{found['with_progress']:,} show progress; {found['calm_mb']:.0f} MB",
        max(young["cores"], steady["cores"]) <= 0.25 and found["with_progress"] == size["drivers"],
    )
    waits = ("submission", "verdict")
    said = (
        f"{what}: {behind[what]['max_s']:.2f} s at worst ({calm[what]['max_s']:.2f} s), "
        f"p50 {behind[what]['p50_s'] * 1000:.0f} ms ({calm[what]['p50_s'] * 1000:.0f} ms)"
        for what in waits
    )
    yield (
        f"Other jobs, with {found['faulty_called']} drivers that hang or never end (and without)",
        "samples at most 1 s further apart; other waits at worst 3 × the p50 without, or 1 s",
        f"between samples: {behind['interval_max_s']:.1f} s at worst "
        f"({calm['interval_max_s']:.1f} s); {'; '.join(said)}; {found['peak_mb']:.0f} MB",
        found["faulty_called"] == size["faulty_drivers"]
        and behind["interval_max_s"] <= calm["interval_max_s"] + 1
        and all(behind[w]["max_s"] < max(3 * calm[w]["p50_s"], 1) for w in waits),
    )


def _startup(cpu_s, wall_s):
    for title, name, floor, imports, most in (
        ("`stoker --help`", "help", "click", "click", 3),
        ("`stoker list` on an empty cluster", "list", "libraries", "aiohttp, click and msgspec", 2),
    ):
        cpu, wall = cpu_s[name] / cpu_s[floor], wall_s[name] / wall_s[floor]
        said = f"{cpu:.2f} × in CPU time ({cpu_s[name] * 1000:.0f} ms), {wall:.2f} × in wall time"
        yield title, f"{most} × importing {imports}", said, cpu <= most


def _listing(count, bare_s, list_s, explain_s):
    return (
        f"`list -A` and `explain -A` of {count:,} applications",
        "4 × a bare list",
        f"{list_s:.1f} s and {explain_s:.1f} s: {list_s / bare_s:.1f} × and "
        f"{explain_s / bare_s:.1f} × ({bare_s:.1f} s)",
        max(list_s, explain_s) <= 4 * bare_s,
    )


def _dashboard(count, pages):
    said = (
        f"{page}: {pages[page]['max_ms']:.0f} ms at worst, p50 {pages[page]['p50_ms']:.0f} ms"
        for page in ("list", "detail")
    )
    return (
        f"The dashboard with {count:,} applications",
        "the list and a detail page in 300 ms; 300 MB",
        f"{'; '.join(said)}; {pages['peak_mb']:.0f} MB",
        max(pages["list"]["max_ms"], pages["detail"]["max_ms"], pages["peak_mb"]) <= 300,
    )


def _usage(namespaces, pages):
    week, month = pages["usage"], pages["usage_30d"]
    return (
        f"The dashboard's `/usage` with {namespaces:,} full records",
        "300 ms",
        f"{week['max_ms']:.0f} ms at worst, p50 {week['p50_ms']:.0f} ms; for 30 days "
        f"{month['max_ms']:.0f} ms at worst; {pages['peak_mb']:.0f} MB",
        max(week["max_ms"], month["max_ms"]) <= 300,
    )


def _isolation(reruns, hung, calm, behind):
    said = (
        f"{what}: {took['max_s']:.2f} s at worst, p50 {took['p50_s'] * 1000:.0f} ms "
        f"({calm[what]['p50_s'] * 1000:.0f} ms when nothing hangs)"
        for what, took in behind.items()
    )
    return (
        f"Another namespace, behind {hung} hung reruns",
        "at worst 3 × the p50 when nothing hangs, or 1 s",
        "; ".join(said),
        hung == reruns and all(behind[w]["max_s"] < max(3 * calm[w]["p50_s"], 1) for w in behind),
    )


def _growth(cases):
    steepest, slowest = (max(cases, key=lambda n: cases[n][key]) for key in ("ratio", "seconds"))
    ratio = cases[steepest]["ratio"]
    return (
        f"Ten times the manifest or log, in each of {len(cases)} dimensions",
        "20 × the CPU, where quadratic is 100 ×",
        f"at worst {ratio:.1f} × ({steepest}); the slowest at full size takes "
        f"{cases[slowest]['seconds']:.2f} s ({slowest})",
        ratio <= 20,
    )


def _limits(parsers):
    """For each figure, the worst input of all, and every other parser that misses the target."""
    count = sum(map(len, parsers.values()))
    for title, key, most, unit in (
        (f"CPU for one object or log, the worst of {count:,} inputs", "seconds", 1, "s"),
        ("Memory for one object or log, at the peak", "peak_mb", 50, "MB"),
        ("Memory that stays once it is deleted", "kept_mb", 1, "MB"),
    ):
        worst = sorted(
            (
                max((cost[key], name, case) for case, cost in costs.items())
                for name, costs in parsers.items()
            ),
            reverse=True,
        )
        shown = [each for each in worst if each[0] > most] or worst[:1]
        said = "; ".join(f"{value:.2f} {unit} ({name}: {case})" for value, name, case in shown)
        yield title, f"{most} {unit}", said, worst[0][0] <= most


def _scale(count, tenth, full):
    yield (
        f"{count:,} applications with {count * 6:,} pods",
        "300 MB; every status right; idle: no writes, under 1% CPU",
        f"{full['peak_mb']:.0f} MB; {full['wrong']} wrong; "
        f"{full['idle_writes']:.0f} writes, {full['idle_cpu_percent']:.2f}% CPU",
        full["peak_mb"] <= 300
        and not (full["wrong"] or full["idle_writes"])
        and full["idle_cpu_percent"] < 1,
    )
    ratio, others = full["ready_s"] / full["bare_list_s"], full["restart_writes_to_others"]
    yield (
        "Restart at that size",
        "ready in 1.5 × a bare list; no writes; an ended job final 5 s later",
        f"{full['ready_s']:.1f} s: {ratio:.2f} × a bare list ({full['bare_list_s']:.1f} s); "
        f"{others} other statuses written; final {full['final_after_ready_s']:.1f} s later",
        ratio <= 1.5 and not others and full["final_after_ready_s"] <= 5,
    )
    cpu, memory = (
        (full[key] - full["empty"][idle]) / max(tenth[key] - tenth["empty"][idle], 0.01)
        for key, idle in (("cpu_s", "cpu_s"), ("peak_mb", "mb"))
    )
    yield (
        f"Ten times the applications ({count // 10:,} to {count:,})",
        "12 × the CPU, 10 × the memory above idle",
        f"{cpu:.1f} × the CPU, {memory:.1f} × the memory",
        cpu <= 12 and memory <= 10,
    )


def _against_release(ours, theirs):
    """There is no loss if the mean change is a gain, or is within its margin of error.

    Each round gives one change. The margin is two standard errors of their mean.
    """
    for title, key, sign in (
        ("Submitted per second", "per_second", -1),
        ("Created to driver pod", "latency_ms", 1),
        ("CPU per submission", "cpu_ms", 1),
    ):
        changes = [a / max(b, 1e-9) - 1 for a, b in zip(ours[key], theirs[key], strict=True)]
        margin = 2 * stdev(changes) / len(changes) ** 0.5 if changes[1:] else 0
        worse = sum(sign * change > 0 for change in changes)
        said = (
            f"mean {mean(changes):+.1%} ± {margin:.1%}; worse in {worse} of {len(changes)} rounds"
        )
        yield f"{title}, against {LAST_RELEASE}", "no loss", said, sign * mean(changes) <= margin


def _calls(ours, theirs):
    said = f"{ours['writes']:g} writes, {ours['lists']:g} lists"
    met = ours["writes"] <= 7 and not ours["lists"]
    if theirs:
        said += f"; {LAST_RELEASE} makes {theirs['writes']:g} and {theirs['lists']:g}"
        met = met and ours["writes"] <= theirs["writes"]
    return "Calls from new to SUBMITTED", "7 writes, no list; no loss", said, met


def table(found):
    lines = [f"| {a} | {b} | {c} | {'yes' if met else '**no**'} |" for a, b, c, met in rows(found)]
    return "\n".join(["| Measure | Target | Measured | Met |", "|---|---|---|---|", *lines])


def plot(found):
    """An SVG of applications submitted against time."""
    count, real = found["size"]["burst"], found["spark_submit"]["per_second"]
    end = max(found[each]["timeline"][-1][0] for each in ("floor", "operator"))
    curves = {
        ("Stoker", "#c2410c"): found["operator"]["timeline"],
        ("the floor", "#2563eb"): found["floor"]["timeline"],
        ("spark-submit", "#4b5563"): [(0, 0), (end, real * end)],
    }
    parts = [
        '<rect width="640" height="340" fill="white"/><path d="M60 20V290H620" '
        'fill="none" stroke="black"/>'
    ]
    for row, ((title, colour), points) in enumerate(curves.items()):
        path = " ".join(
            f"{60 + 560 * at / end:.0f},{290 - 270 * n / count:.0f}" for at, n in points
        )
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="80" y="{40 + 20 * row}" fill="{colour}">{title}</text>')
    for tick in range(5):
        parts.append(
            f'<text x="52" y="{295 - 67.5 * tick:.0f}" text-anchor="end">{count * tick // 4}</text>'
        )
        parts.append(
            f'<text x="{60 + 140 * tick}" y="308" text-anchor="middle">{end * tick / 4:.1f}</text>'
        )
    parts.append(
        '<text x="340" y="330" text-anchor="middle">'
        "Applications submitted, by seconds of running</text>"
    )
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 340" '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
