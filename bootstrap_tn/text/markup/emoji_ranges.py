"""Locates emoji, which are not spoken."""

import re

# A cheap prefilter that matches a superset of the emoji sequences.
_KEYCAP_BASE = "[0-9#*]"
_FIRST_CHARACTER = "[\u203c\u2049\u20e3\u2139\u2194-\u2bff\u3030-\u3299\ufe0f\U0001f000-\U000e007f]"
_NEXT_CHARACTER = "[\u200d\u20e3\u2194-\u2bff\ufe0f\U0001f000-\U000e007f]"
_POSSIBLE_EMOJI_PATTERN = re.compile(f"{_KEYCAP_BASE}?{_FIRST_CHARACTER}{_NEXT_CHARACTER}*")


def find_emoji_ranges(text: str) -> list[tuple[int, int]]:
    """Return the start and end offset of each emoji in `text`."""
    ranges = []
    for match in _POSSIBLE_EMOJI_PATTERN.finditer(text):
        import emoji  # slow to import, and most text has no match

        for occurrence in emoji.emoji_list(match[0]):
            ranges.append(
                (match.start() + occurrence["match_start"], match.start() + occurrence["match_end"])
            )
    return ranges
