"""`model.json`: a model's weights, its domains, and the checksums of its other files."""

import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec

from bootstrap_tn.errors import InputError
from bootstrap_tn.model.layout import (
    ARPA_SUFFIX,
    GENERAL_DOMAIN,
    LEXICON_DIRECTORY,
    MANIFEST_FILE,
    NETWORK_FILE,
    TEACHER_FILE,
    WORD_COUNTS_FILE,
)
from bootstrap_tn.model.weights import ModelWeights, decode_weights, encode_weights
from bootstrap_tn.storage.checksums import compute_crc32

FORMAT_VERSION = 2
DAMAGED_MODEL_REMEDY = "copy the model again, or rebuild it"
_FORMAT_1_KEY_COUNT = 6
_MODEL_FILE_PATTERN = re.compile(
    rf"[\w-]+/(?:\w+\.arpa|{NETWORK_FILE}|{TEACHER_FILE}|{WORD_COUNTS_FILE})|{LEXICON_DIRECTORY}/\d+-[^/]+"
)

_LogOdds = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
_Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _StoredManifest(msgspec.Struct):
    """The keys of the file, in order, except for the checksum of the file itself."""

    language: str
    weights: dict[str, _LogOdds]
    domains: dict[str, dict[str, _Fraction]]
    markers: dict[str, list[_LogOdds]]
    checksums: dict[str, int]
    experts: dict[str, str] = {}
    expert_weights: dict[str, dict[str, _LogOdds]] = {}
    format: int = FORMAT_VERSION


def _create_checksum_header(body: bytes) -> bytes:
    """Return the start of the JSON object, which holds the checksum of the `body` that follows it."""
    return b'{"checksum":%d,' % zlib.crc32(body)


def _verify_checksum_header(content: bytes) -> None:
    _, _, body = content.partition(b",")
    if not content.startswith(_create_checksum_header(body.rstrip() + b"\n")):
        raise ValueError("its checksum differs")


def _parse_manifest(content: bytes, path: Path) -> _StoredManifest:
    document = msgspec.json.decode(content)
    version = document["format"]
    if version not in (1, FORMAT_VERSION):
        raise InputError(
            f"{path}: format {version!r}, but this release reads up to {FORMAT_VERSION}; upgrade bootstrap_tn"
        )
    # Format 1 has no checksum. The key count detects a later file whose version is damaged.
    if version > 1 or len(document) > _FORMAT_1_KEY_COUNT:
        _verify_checksum_header(content)
    return msgspec.convert(document, _StoredManifest)


@dataclass
class Manifest:
    language: str
    weights: ModelWeights
    # By domain, then by n-gram feature: the weight of the domain's model against the general one.
    # Its keys are all the domains but `general`.
    interpolation_weights: dict[str, dict[str, float]] = field(default_factory=dict)
    # By word: its log odds for each domain, in the order of `interpolation_weights`.
    domain_log_odds: dict[str, list[float]] = field(default_factory=dict)
    checksums: dict[str, int] = field(default_factory=dict)  # CRC-32 by relative path
    # A domain that was added to a finished model uses an adapter, which has its own weights and network.
    adapter_by_domain: dict[str, str] = field(default_factory=dict)
    adapter_weights: dict[str, ModelWeights] = field(default_factory=dict)

    @property
    def file_names(self) -> list[str]:
        """The relative path of each of the model's files, the manifest included."""
        return [MANIFEST_FILE, *self.checksums]

    @staticmethod
    def read(directory: Path) -> Manifest:
        path = directory / MANIFEST_FILE
        try:
            stored = _parse_manifest(path.read_bytes(), path)
            manifest = Manifest(
                language=stored.language,
                weights=decode_weights(stored.weights),
                interpolation_weights=stored.domains,
                domain_log_odds=stored.markers,
                checksums=stored.checksums,
                adapter_by_domain=stored.experts,
                adapter_weights={name: decode_weights(row) for name, row in stored.expert_weights.items()},
            )
            manifest._check_consistency()
        except InputError:
            raise
        except OSError as error:
            raise InputError(
                f"{path}: {error.strerror}; give a directory that `seed` or `bootstrap` wrote"
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: damaged ({error}); {DAMAGED_MODEL_REMEDY}") from None
        return manifest

    def write(self, directory: Path) -> None:
        """Record the checksums of the model files that are in `directory`, and write the manifest there."""
        names = [path.relative_to(directory).as_posix() for path in sorted(directory.glob("*/*"))]
        self.checksums = {
            name: compute_crc32(directory / name) for name in names if _MODEL_FILE_PATTERN.fullmatch(name)
        }
        stored = _StoredManifest(
            language=self.language,
            weights=encode_weights(self.weights),
            domains=self.interpolation_weights,
            markers=self.domain_log_odds,
            checksums=self.checksums,
            experts=self.adapter_by_domain,
            expert_weights={name: encode_weights(weights) for name, weights in self.adapter_weights.items()},
            format=FORMAT_VERSION,
        )
        text = json.dumps(msgspec.structs.asdict(stored), ensure_ascii=False, separators=(",", ":"))
        body = text.removeprefix("{").encode() + b"\n"
        (directory / MANIFEST_FILE).write_bytes(_create_checksum_header(body) + body)

    def _check_consistency(self) -> None:
        """Raise `ValueError` unless all fields describe the same files and domains."""
        if invalid_names := [name for name in self.checksums if not _MODEL_FILE_PATTERN.fullmatch(name)]:
            raise ValueError(f"{invalid_names[0]!r} is not the name of a model file")
        arpa_names = {name for name in self.checksums if name.endswith(ARPA_SUFFIX)}
        features = {Path(name).stem for name in arpa_names if name.startswith(f"{GENERAL_DOMAIN}/")}
        if not features:
            raise ValueError(f"it lists no ARPA file in {GENERAL_DOMAIN}/")
        expected_names = {f"{GENERAL_DOMAIN}/{feature}{ARPA_SUFFIX}" for feature in features}
        for domain, weights in self.interpolation_weights.items():
            expected_names |= {f"{domain}/{feature}{ARPA_SUFFIX}" for feature in features & weights.keys()}
        if mismatched_names := expected_names ^ arpa_names:
            raise ValueError(f"its domains and its checksums disagree on {min(mismatched_names)}")
        if missing_adapters := set(self.adapter_by_domain.values()) - self.adapter_weights.keys():
            raise ValueError(f"the domain adapter {min(missing_adapters)!r} has no weights")
        domain_count = len(self.interpolation_weights)
        if any(len(log_odds) != domain_count for log_odds in self.domain_log_odds.values()):
            raise ValueError(f"each word must have log odds for {domain_count} domains")
