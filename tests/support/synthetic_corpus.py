"""Generates corpora in which an invented verb, `glorpaði`, governs the dative."""

import random

SUBJECTS = ["Hún", "Hann", "Stjórnin", "Bóndinn", "Skipstjórinn", "Nefndin", "Konan", "Félagið"]
ADVERBIALS = [
    "í gær",
    "í fyrra",
    "um helgina",
    "að lokum",
    "strax",
    "í morgun",
    "aftur",
    "þá",
    "síðar",
    "í vor",
]
# By key of `[teach]`, objects of the verb that reveal its case only through that kind of supervision.
DATIVE_OBJECTS = {
    "hidden": [
        "hestunum",
        "bókunum",
        "börnunum",
        "skipunum",
        "konunum",
        "bátunum",
        "húsunum",
        "gömlum bílum",
    ],
    "spelled": ["tveimur", "þremur", "fjórum", "tveimur kílóum", "þremur tonnum", "fjórum lítrum"],
    "readings": [
        f"{number} {noun}" for number in (2, 3, 4) for noun in ("hestum", "bókum", "skipum", "tonnum")
    ],
}
_OTHER_PREDICATES = [
    "keypti hestana",
    "sá bækurnar",
    "seldi tvo báta",
    "fann 3 hesta",
    "tók þrjár bækur",
    "á 2 kg",
]
_SENTENCE_COUNT = 4000


def generate_corpus(supervision):
    """Return a text with one sentence per line. `supervision` is a key of `DATIVE_OBJECTS`."""
    rng = random.Random(1)
    predicates = [*(f"glorpaði {phrase}" for phrase in DATIVE_OBJECTS[supervision]), *_OTHER_PREDICATES]
    return "\n".join(
        f"{rng.choice(SUBJECTS)} {rng.choice(predicates)} {' og '.join(rng.sample(ADVERBIALS, 2))}."
        for _ in range(_SENTENCE_COUNT)
    )
