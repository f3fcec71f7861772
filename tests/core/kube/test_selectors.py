from stoker.core.kube.selectors import parse_selector, selects
from tests.support.tables import cases

LABELS = {"team": "a", "example.com/tier": "dev", "empty": ""}


@cases(
    "text, selected",
    {
        "nothing": (" ", True),
        "equal": ("team=a", True),
        "equal twice over, with spaces": (" team == a , ", True),
        "another value": ("team=b", False),
        "an empty value": ("empty=", True),
        "an empty value is not any value": ("team=", False),
        "unequal": ("team!=a", False),
        "an absent label is unequal": ("other!=a", True),
        "exists": ("example.com/tier", True),
        "is absent": ("other", False),
        "must be absent": ("!team", False),
        "is rightly absent": ("! other", True),
        "in a set": ("team in (b, a),empty", True),
        "not in a set": ("team notin (a,b)", False),
        "all must hold": ("team=a,other=b", False),
    },
)
def test_a_selector_means_what_it_does_to_kubectl(text, selected):
    assert selects(parse_selector(text).unwrap(), LABELS) is selected


def test_a_part_that_cannot_be_read_is_named():
    for part in ("a b", "!a=b", "!a in (b)", "a in b", "=b"):
        assert parse_selector(f"team=a, {part}").failure() == (
            f"cannot read {part!r}; write such as team=a,tier!=test"
        )


def test_a_selectors_length_is_limited():
    assert len(parse_selector("a," * 4096).unwrap()) == 4096
    assert (
        parse_selector("a," * 4096 + "a").failure() == "a selector may have 8192 characters at most"
    )
