"""Parses Icelandic number names. It shares no table and no code with the grammar."""

import re

VALUE_BY_STEM = {
    "núll": 0,
    "ellef": 11,
    "tólf": 12,
    "þrettán": 13,
    "fjórtán": 14,
    "fimmtán": 15,
    "sextán": 16,
    "sautján": 17,
    "átján": 18,
    "nítján": 19,
    "tuttug": 20,
    "þrjátíu|þrítug": 30,
    "fjörutíu|fertug": 40,
    "fimmtíu|fimmtug": 50,
    "sextíu|sextug": 60,
    "sjötíu|sjötug": 70,
    "áttatíu|áttug": 80,
    "níutíu|nítug": 90,
    "ein|eitt|fyrst": 1,
    "tv|ann|önn|aðr|öðr": 2,
    "þr": 3,
    "fj|fern": 4,
    "fimm": 5,
    "sex|sjött": 6,
    "sjö": 7,
    "átt": 8,
    "níu": 9,
    "tíu": 10,
}
EXPONENT_BY_STEM = {"þúsund": 3, "milljón": 6, "millj[aö]rð": 9, "billjón": 12, "billj[aö]rð": 15}


def _look_up_stem(table, word):
    return next((value for stem, value in table.items() if re.match(stem, word)), None)


def parse_integer(name):
    total = group = 0
    for word in name.split():
        if word.startswith("hundr"):
            group = (group or 1) * 100
        elif exponent := _look_up_stem(EXPONENT_BY_STEM, word):
            total += (group or 1) * 10**exponent
            group = 0
        elif word != "og":
            group += _look_up_stem(VALUE_BY_STEM, word)
    return total + group


def parse_decimal(name):
    """Return the written form, such as `-12,05`."""
    sign = "-" if name.startswith("mínus ") else ""
    integer_name, _, decimal_names = name.removeprefix("mínus ").partition(" komma ")
    decimals = "".join(str(parse_integer(word)) for word in decimal_names.split())
    return f"{sign}{parse_integer(integer_name)},{decimals}".removesuffix(",")
