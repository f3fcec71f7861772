"""Judges a run from the witness's record and the objects left. Each finding is a line of text."""

from collections import Counter

from stoker.core.kube import labels
from tests.support.namespace import is_held, name_of


def state_of(application):
    if application is None:
        return "deleted"
    return application.get("status", {}).get("applicationState", {}).get("state", "new")


def stuck(stories, applications, waiting):
    """Stories that were not played out, and applications that are not at rest."""
    return [
        f"{story.name} is {state}; its story awaits {waiting.get(story.name, 'nothing')}"
        for story in stories
        for state in [state_of(applications.get(story.name))]
        if story.name in waiting or state not in ("COMPLETED", "FAILED", "SUSPENDED", "deleted")
    ]


def second_runs(stories, drivers, late_creates):
    """Drivers that should never have been, and apart from them a frozen leader's late ones."""
    findings, late, excuses = [], [], Counter(late_creates)
    for story in stories:
        for driver in drivers.of[story.name]:
            if driver.repeat and excuses[driver.submission] > 0:
                excuses[driver.submission] -= 1
                late.append(driver)
            elif driver.repeat:
                findings.append(f"{story.name}: submission {driver.submission} ran again")
            elif set(driver.beside) - {each.uid for each in late}:
                findings.append(f"{story.name}: {driver.name} started beside a live driver")
        if any(driver.succeeded for driver in drivers.runs(story.name)[:-1]):
            findings.append(f"{story.name}: ran again after it had succeeded")
        if (runs := len(drivers.runs(story.name))) > len(story.acts):
            findings.append(f"{story.name}: {runs} runs where {len(story.acts)} were due")
    return findings, late


def lost_successes(stories, applications, drivers):
    """Applications that are not COMPLETED, though a driver exited with 0 by itself."""
    return [
        f"{story.name} succeeded, and is {state}"
        for story in stories
        for state in [state_of(applications.get(story.name))]
        if state != "COMPLETED" and _succeeded(story, drivers)
    ]


def false_successes(stories, applications, drivers):
    """Applications that are COMPLETED, though no driver exited with 0 by itself."""
    return [
        f"{story.name} is COMPLETED, and never succeeded"
        for story in stories
        if state_of(applications.get(story.name)) == "COMPLETED" and not _succeeded(story, drivers)
    ]


def _succeeded(story, drivers):
    return any(driver.succeeded for driver in drivers.runs(story.name))


def stranded(pods):
    """Pods that Stoker's finalizer holds. Once every run has ended there must be none."""
    return [f"{pod['metadata']['namespace']}/{name_of(pod)}" for pod in pods if is_held(pod)]


def leaks(applications, objects):
    """Whatever is left but the exited pods of a finished application's last run, and theirs."""

    def may_stay(pod):
        marks = pod["metadata"]["labels"]
        application = applications.get(marks[labels.APP_NAME])
        return (
            state_of(application) in ("COMPLETED", "FAILED")
            and marks[labels.SUBMISSION_ID] == application["status"]["submissionID"]
            and pod["status"]["phase"] in ("Succeeded", "Failed")
        )

    kept = {o["metadata"]["uid"] for o in objects if o["kind"] == "Pod" and may_stay(o)}

    def is_kept(o):
        owners = () if o["kind"] == "Pod" else o["metadata"].get("ownerReferences", ())
        return kept & {o["metadata"]["uid"], *(owner["uid"] for owner in owners)}

    return [f"{o['kind']}/{o['metadata']['name']}" for o in objects if not is_kept(o)]


def verdicts(stories, applications, drivers):
    """For each application: its state, how many runs it had, and what its status says of them."""

    def verdict(name):
        status = applications.get(name, {}).get("status", {})
        return (
            state_of(applications.get(name)),
            len(drivers.runs(name)),
            status.get("executionAttempts"),
            [run["outcome"] for run in status.get("runs", ())],
        )

    return {story.name: verdict(story.name) for story in stories}


def differences(stories, calm, stormy):
    """Verdicts that the faults changed, or that are not the story's ending even without them."""
    return [
        f"{s.name} {s.acts} ends {s.ending}: {calm[s.name]} when calm, {stormy[s.name]} with faults"
        for s in stories
        if calm[s.name] != stormy[s.name] or calm[s.name][:2] != (s.ending, len(s.acts))
    ]
