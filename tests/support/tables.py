"""Rules as tables in which every row has a name."""

import pytest


def cases(fields, rows):
    """Parametrize a test from {name of the rule: values}."""
    return pytest.mark.parametrize(fields, rows.values(), ids=rows)
