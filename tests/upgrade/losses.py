"""Comparing JSON that may gain fields and may lose none."""


def losses(old, new, path=""):
    """Each value of `old` that `new` lacks or has otherwise. A list must keep its length."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{path}: was {old!r}, is {new!r}"]
    return [
        loss
        for key, value in old.items()
        for loss in losses(value, new.get(key, "(absent)"), f"{path}/{key}")
    ]
