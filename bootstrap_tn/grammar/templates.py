"""The `say` and `write` templates of rules.

A template is literal text with placeholders, `<group:transform:transform+value+value>`. The group's text
goes through each transform in turn, and the values pin its inflection. Several groups, as in
`<amount,unit:measure>`, are the arguments of a subrule.
"""

import re
from functools import cache
from typing import Final

PLACEHOLDER_PATTERN: Final = re.compile(r"<(\w+(?:,\w+)*)((?::\w+)*)((?:\+\w+)*)>")


class Placeholder:
    def __init__(self, groups: str, transforms: str, pinned_values: str) -> None:
        self.groups = groups.split(",")
        self.transforms = transforms.split(":")[1:]
        self.pinned_values = pinned_values.split("+")[1:]


# Equal placeholders are one object, so that they key caches by identity.
_get_placeholder: Final = cache(Placeholder)


@cache
def parse_template(template: str) -> list[str | Placeholder]:
    parts: list[str | Placeholder] = []
    position = 0
    for match in PLACEHOLDER_PATTERN.finditer(template):
        parts += [template[position : match.start()], _get_placeholder(*match.groups())]
        position = match.end()
    parts.append(template[position:])
    return [part for part in parts if part]
