"""What the driver's container requests and is limited to: cores, memory and devices."""

from collections.abc import Iterator

from stoker.core.kube.kinds import Json
from stoker.core.kube.problems import Problem
from stoker.core.submission.spark.memory import total_memory
from stoker.core.submission.spark.settings import AMOUNT, DRIVER, Families, mismatch
from stoker.core.submission.spark.submit_arguments import Conf, ResourceType

_DEVICES = "spark.driver.resource."


def device_problems(found: Families) -> Iterator[Problem]:
    """Kubernetes knows a device as `<vendor>/<name>`, and counts it in whole numbers."""
    settings = found[_DEVICES]
    for name in _device_names(settings):
        amount = settings.get(f"{name}.amount")
        if amount is None:
            yield Problem(f"{_DEVICES}{name}.amount", "is required, such as 1")
        elif not AMOUNT.accepts(amount):
            yield from mismatch(f"{_DEVICES}{name}.amount", amount, AMOUNT)
        elif int(amount) and not settings.get(f"{name}.vendor"):
            yield Problem(f"{_DEVICES}{name}.vendor", "is required, such as nvidia.com")


def container_resources(base: Json, conf: Conf, found: Families, kind: ResourceType) -> Json:
    """The template's `resources`, with Spark's laid over them."""
    memory = f"{total_memory(conf, 'driver', kind)}Mi"
    cores = conf.get(DRIVER + "request.cores") or str(int(conf.get("spark.driver.cores", "1")))
    limits = {**(base.get("limits") or {}), "memory": memory}
    if limit := conf.get(DRIVER + "limit.cores"):
        limits["cpu"] = limit
    settings = found[_DEVICES]
    for name in _device_names(settings):
        if amount := int(settings[f"{name}.amount"]):
            limits[f"{settings[f'{name}.vendor']}/{name}"] = str(amount)
    requests = {**(base.get("requests") or {}), "cpu": cores, "memory": memory}
    return {**base, "requests": requests, "limits": limits}


def _device_names(settings: Conf) -> list[str]:
    return sorted({key.partition(".")[0] for key in settings})
