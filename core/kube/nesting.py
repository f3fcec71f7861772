"""JSON that is nested too deeply to decode. The API server stores up to 10,000 levels."""

import re

DEEPEST_SPEC = 100
DEEPEST_DOCUMENT = 2 * DEEPEST_SPEC
"""What is left of a document that could not be decoded. A spec in it still exceeds its limit."""

_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(?P<open>[\[{])|(?P<close>[\]}])')


def cut_below(text: bytes, levels: int) -> bytes:
    """The JSON with `true` in place of every map or list that lies deeper than that.

    A null would count as absent, and then removing the deep field would be no edit.
    """
    if text.count(b"{") + text.count(b"[") <= levels:
        return text
    kept, start, level = [], 0, 0
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "open":
            level += 1
            if level == levels + 1:
                kept += [text[start : token.start()], b"true"]
        elif token.lastgroup == "close":
            if level == levels + 1:
                start = token.end()
            level -= 1
    return b"".join([*kept, text[start:]])
