"""Real folders of users' files, and what would be shipped from them."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from stoker.adapters.project import Project
from stoker.core.submission.shipping.local_files import shipment_for


def write(root, files):
    """A Path as the content makes a symbolic link."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (root / name).symlink_to(content)
        else:
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def shipment(root, files, main="main.py", /, **deps):
    return shipment_for({"mainApplicationFile": main, "deps": deps}, Project(write(root, files)))


def code_in(found):
    archive = found.unwrap().files.get("stoker-code.zip")
    return ZipFile(BytesIO(archive)).namelist() if archive else []


def errors_of(found):
    return [str(each) for each in found.failure().problems]
