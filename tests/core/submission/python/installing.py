"""Manifests that ask for Python packages, and the init container that they get."""

from msgspec import json

SHIPPED = "file:///etc/stoker/files/"
CODE = SHIPPED + "stoker-code.zip"
SITE = "/var/cache/stoker-python/stoker-python"


def notes(index=None, secret=None, requirements=None):
    given = {"index": index, "index-secret": secret, "requirements": requirements}
    return {f"stoker.dev/python-{key}": text for key, text in given.items() if text is not None}


def asking(requirements="shop==1", index=None, secret=None):
    return {"annotations": notes(index, secret, requirements)}


def installer(pod):
    [found] = (each for each in pod["spec"]["initContainers"] if each["name"] == "stoker-python")
    return found


def arguments(pod):
    """As the kubelet passes them."""
    return [each.replace("$$", "$") for each in installer(pod)["args"]]


def settings(pod):
    return json.decode(arguments(pod)[3])
