"""How deep and how large a JSON text is, found without decoding it.

The API server stores up to 10,000 levels, which is too deep to decode. It also stores 700,000
values in one object, so nothing here runs Python code for each character or each value.
"""

from collections.abc import Iterator
from itertools import accumulate, repeat
from operator import gt

DEEPEST_SPEC = 100
DEEPEST_DOCUMENT = 2 * DEEPEST_SPEC
"""What is left of a document that could not be decoded. A spec in it still exceeds its limit."""

_QUOTES = bytes(255 * (byte == ord('"')) for byte in range(256))
# As signed bytes: 1 where a level opens, -1 where one closes, and 0 elsewhere.
_STEPS = bytes((byte in b"[{") + 255 * (byte in b"]}") for byte in range(256))


def count_values(text: bytes) -> int:
    """How many map entries and list items the JSON has, at all levels together."""
    bare = _blank_strings(text).translate(None, b" \t\r\n")
    containers = bare.count(b"[") + bare.count(b"{")
    empty = bare.count(b"[]") + bare.count(b"{}")
    return bare.count(b",") + containers - empty


def cut_below(text: bytes, levels: int) -> bytes:
    """The JSON with `true` in place of every map or list that lies deeper than that.

    A null would count as absent, and then removing the deep field would be no edit.
    """
    if text.count(b"{") + text.count(b"[") <= levels:
        return text
    steps = _blank_strings(text).translate(_STEPS)
    if not any(_is_deeper(steps.translate(None, b"\0"), levels)):
        return text
    # Each of these numbers has a byte of 1 for each byte of the text that it marks.
    deep = int.from_bytes(bytes(_is_deeper(steps, levels)))
    after_deep = deep >> 8
    first, dropped = deep & ~after_deep, deep | after_deep
    # What is dropped becomes a 1 and then zeros. JSON has neither byte of its own.
    marked = (int.from_bytes(text) & ~(255 * dropped) | first).to_bytes(len(text))
    return marked.translate(None, b"\0").replace(b"\1", b"true")


def _is_deeper(steps: bytes, levels: int) -> Iterator[bool]:
    """Whether the depth after each step is above that many levels."""
    return map(gt, accumulate(memoryview(steps).cast("b")), repeat(levels))


def _blank_strings(text: bytes) -> bytes:
    """The JSON with a zero for each byte in a string, so that brackets there are not counted.

    A byte is in a string if an odd number of quotes come before it. To find that for all bytes at
    once, the quotes' places are read as one long number, which is XORed with itself shifted by
    1, 2, 4... bytes.
    """
    plain = text.replace(b"\\\\", b"..").replace(b'\\"', b"..")
    in_string, shift = int.from_bytes(plain.translate(_QUOTES)), 1
    while shift < len(plain):
        in_string ^= in_string >> 8 * shift
        shift *= 2
    return (int.from_bytes(plain) & ~in_string).to_bytes(len(plain))
