from fractions import Fraction

import pytest

from stoker.core.kube.quantities import parse_quantity


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("0", 0), ("+2", 2), ("1.", 1), (".5", Fraction(1, 2)),
        ("1e0", 1), ("12E3", 12_000), ("5e-1", Fraction(1, 2)),
        ("7n", Fraction(7, 10**9)), ("7u", Fraction(7, 10**6)), ("1500m", Fraction(3, 2)),
        ("2k", 2000), ("2M", 2 * 10**6), ("2G", 2 * 10**9),
        ("2T", 2 * 10**12), ("2P", 2 * 10**15), ("2E", 2 * 10**18),
        ("2Ki", 2 << 10), ("2Mi", 2 << 20), ("1.5Gi", 3 << 29),
        ("2Ti", 2 << 40), ("2Pi", 2 << 50), ("2Ei", 2 << 60),
    ],
)  # fmt: skip
def test_a_quantity_has_its_exact_amount(text, amount):
    assert parse_quantity(text) == amount


@pytest.mark.parametrize("text", ["", "-1", "1K", "1ki", "2g", "1 Gi", "1e", "1e999", "٣", "1\n"])
def test_anything_else_has_none(text):
    assert parse_quantity(text) is None
