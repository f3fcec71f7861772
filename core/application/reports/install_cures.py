"""What to do about each way in which a run's Python packages fail to install."""

from stoker.core.api.python_packages import FAILURES

_LINE = "its line in the annotation stoker.dev/python-requirements (`stoker submit --requirements`)"
_INDEX = (
    "the index, which is in the annotation stoker.dev/python-index, the namespace's SparkPolicy, "
    "the operator's --python-index or else the image's pip"
)
_CURES = {
    "NotFound": f"Correct {_LINE}, or check {_INDEX}.",
    "Unauthorized": (
        "Check the username and the password in the index's Secret. The annotation "
        "stoker.dev/python-index-secret, the namespace's SparkPolicy or the operator's "
        "--python-index-secret names it. A job that names its own index must name a Secret too."
    ),
    "Unreachable": f"Check that the driver's pod can reach and trust {_INDEX}.",
    "Conflict": f"Loosen {_LINE}. PySpark always has the version of {{image}}.",
    "WrongPython": f"Ask for another version in {_LINE}, or change {{image}}.",
    "BuildFailed": f"Ask for a version that has a wheel in {_LINE}, or install it in {{image}}.",
    "HashMismatch": "Lock the requirements again, and check who changed that file in the index.",
    "HashMissing": "Lock the requirements again, for the image's Linux and Python.",
    "NativeCode": (
        "Give the driver and the executors one image and one kubernetes.io/arch, or install the "
        "package in both images and remove it from the requirements."
    ),
    "BadArchive": "Build that file of {spec.deps.pyFiles} again, and submit it with --update.",
    "NoPip": "Add pip to {image}, or use a Spark image whose tag has python3.",
    "NoPython": "Use an image that has Python, such as one whose tag has python3, for {image}.",
    "OutOfMemory": "Raise {driver_overhead}, since the install has the driver's memory limit.",
    "NoSpace": "Free space on the node, or install the largest packages in {image}.",
}


def cure_for_install(message: str) -> str:
    """`message` is that of the cause. The cure has fields in braces, as those of `cures.py` do."""
    known = (cure for word, cure in _CURES.items() if message.endswith(FAILURES[word]))
    return next(known, f"Check {_LINE}.")
