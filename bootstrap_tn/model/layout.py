"""The names in a model directory.

model.json                    the manifest
DOMAIN/FEATURE.arpa           the model of one n-gram feature in one domain
ADAPTER/network.safetensors   the network of `general` or of a domain adapter
ADAPTER/teacher.safetensors   read only when the model is extended
ADAPTER/words.json            word counts, read only when the model is extended
lexicon.d/NUMBER-NAME         the lexicons that the model was trained with
"""

from typing import Final

GENERAL_DOMAIN: Final = "general"
MANIFEST_FILE: Final = "model.json"
NETWORK_FILE: Final = "network.safetensors"
TEACHER_FILE: Final = "teacher.safetensors"
WORD_COUNTS_FILE: Final = "words.json"
LEXICON_DIRECTORY: Final = "lexicon.d"  # not a valid domain name, so it cannot collide with one
ARPA_SUFFIX: Final = ".arpa"
