"""The package index that a run installs from, and the Secret that has its credentials."""

import re
from collections.abc import Iterator, Mapping

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.annotations import PYTHON_INDEX, PYTHON_INDEX_SECRET, index_over
from stoker.core.api.platform import Platform
from stoker.core.kube.problems import Problem
from stoker.core.submission.spark.settings import OBJECT_NAME, mismatch

_HOST = r"(?:[-\w.]{1,253}|\[[0-9A-Fa-f:.]{2,45}])(?::[0-9]{1,5})?"
_URL = re.compile(rf"https?://{_HOST}(?:/[!-~]{{0,1000}})?|file:///[!-~]{{0,1000}}", re.ASCII)


def parse_index(text: str) -> Result[str, str]:
    """An empty one leaves the choice to the image's pip. No message quotes the text."""
    url = text.strip()
    if "@" in url.partition("//")[2].partition("/")[0]:
        return Failure("must not hold credentials; put them in the index's Secret")
    if url and not _URL.fullmatch(url):
        return Failure("expected a URL such as https://packages.example.com/simple")
    return Success(url)


def index_problems(annotations: Mapping[str, str]) -> Iterator[Problem]:
    if not is_successful(url := parse_index(annotations.get(PYTHON_INDEX, ""))):
        yield Problem(f"metadata.annotations[{PYTHON_INDEX}]", url.failure())
    if secret := annotations.get(PYTHON_INDEX_SECRET):
        yield from mismatch(f"metadata.annotations[{PYTHON_INDEX_SECRET}]", secret, OBJECT_NAME)


def index_for(annotations: Mapping[str, str], platform: Platform) -> tuple[str, str]:
    """The URL and the Secret's name. Either may be empty."""
    flags = {PYTHON_INDEX: platform.python_index, PYTHON_INDEX_SECRET: platform.python_index_secret}
    chosen = index_over(flags, annotations)
    return chosen[PYTHON_INDEX].strip(), chosen.get(PYTHON_INDEX_SECRET, "")
