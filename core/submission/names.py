"""Names that must fit a DNS label, shortened as Kubeflow shortens them."""

from hashlib import md5, sha256

LONGEST = 63
_DIGEST = 8


def suffixed(name: str, suffix: str) -> str:
    """`name-suffix`, with a hash in place of the end of a name that is too long."""
    whole = f"{name}-{suffix}"
    if len(whole) <= LONGEST:
        return whole
    ending = f"-{md5(whole.encode(), usedforsecurity=False).hexdigest()[:_DIGEST]}-{suffix}"
    return name[: LONGEST - len(ending)] + ending


def volume_name(config_map: str) -> str:
    """The name of a ConfigMap's volume, which cannot hold the dots that a ConfigMap's can."""
    whole = f"{config_map}-vol"
    if len(whole) <= LONGEST and "." not in whole:
        return whole
    ending = f"-{sha256(config_map.encode()).hexdigest()[:_DIGEST]}-vol"
    return config_map.replace(".", "-")[: LONGEST - len(ending)].rstrip("-") + ending
