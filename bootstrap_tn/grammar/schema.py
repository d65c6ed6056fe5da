"""The schema of a language's TOML files. `docs/languages.md` explains each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

NonEmptyText = Annotated[str, Meta(min_length=1)]
SpellingVariant = Literal["no_final_period", "spaced", "capitalized", "headline", "upper"]

WHOLE_TEXT = "text"  # the group that holds a rule's whole match, and a subrule's default parameter


class Table(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class AttributeSpec(Table, kw_only=True):
    """The keys that become a reading's tag and span features. None leaves a key to be inherited."""

    semiotic_class: str | None = None
    use: str | None = None
    variant: str | None = None
    phrase_type: str | None = None
    shape: str | None = None
    unit_class: str | None = None
    lemma: str | None = None
    inflects: bool | None = None
    features: dict[str, str] = {}
    keep_forms: str | None = None
    keep_period_if: str | None = None


class IncreaseSpec(Table, kw_only=True):
    """Bounds on the numeric value of group `end` minus that of group `start`."""

    start: str = field(name="from")
    end: str = field(name="to")
    min: float
    max: float


class ReadingSpec(AttributeSpec, kw_only=True):
    say: str | None = None
    where: dict[str, str] | None = None
    increase: IncreaseSpec | None = None
    for_each: str | None = None
    separator: str | None = None


class AlternativeSpec(ReadingSpec, kw_only=True):
    """Its own reading keys are defaults for `readings`, or its only reading if there are none."""

    pattern: str | list[str] = []
    competes: bool = False
    readings: list[ReadingSpec] = []


class RuleSpec(AlternativeSpec, kw_only=True):
    description: NonEmptyText
    conditions: list[str] = field(name="if", default_factory=list)
    examples: list[str] = []


class SubruleSpec(Table, kw_only=True):
    description: NonEmptyText
    parameters: Annotated[list[str], Meta(min_length=1)] = field(default_factory=lambda: [WHOLE_TEXT])
    alternatives: Annotated[list[AlternativeSpec], Meta(min_length=1)]


class ConditionSpec(Table, kw_only=True):
    before: str | None = None
    after: str | None = None
    inside: str | None = None
    all: list[str] | None = None
    any: list[str] | None = None
    max_distance: Annotated[int, Meta(ge=1)] = 30  # characters in which `before` is searched for
    word_classes: list[str] = []


class WordListSpec(Table, kw_only=True):
    table: str
    written_column: str = "written"
    spoken_column: str = "spoken"
    include: dict[str, list[str]] = {}
    exclude: dict[str, list[str]] = {}
    spellings: list[SpellingVariant] = []


class SharedNames(Table, kw_only=True):
    patterns: list[str] = []
    word_lists: list[str] = []
    conditions: list[str] = []
    subrules: list[str] = []


class TriggerSpec(Table, kw_only=True):
    word_lists: list[str] = []
    characters: dict[str, str] = {}  # the body of a character class, and the pattern that must follow


class ContextSpec(Table, kw_only=True):
    expanded_lists: list[str] = []
    dotted_lists: list[str] = []
    governors: dict[str, str] = {}


class SpeechSpec(Table, kw_only=True):
    joiner: str = ""
    minus: str = "-"
    digit_formats: dict[str, str] = field(default_factory=lambda: {"cardinal": "{}"})
    supported_numbers: str = "a smaller one"
    address_pattern: str | None = None
    address_dot: str = ""
    inflected_pattern: str | None = None
    optional_patterns: list[str] = []
    word_values: dict[str, str] = {}


class LanguageSpec(Table, kw_only=True):
    code: str = ""
    rule_files: list[str]
    extra_transducers: list[str] = []
    attribute_values: dict[Literal["semiotic_class", "phrase_type", "unit_class"], list[str]] = {}
    triggers: TriggerSpec
    head_defaults: dict[Literal["noun", "adjective"], AttributeSpec] = {}
    context: ContextSpec = field(default_factory=ContextSpec)
    formulas: dict[str, str] = {}
    say_as: dict[str, str] = {}
    speech: SpeechSpec = field(default_factory=SpeechSpec)


class InverseAlternativeSpec(Table, kw_only=True):
    say: NonEmptyText
    write: NonEmptyText
    where: dict[str, str] = {}


class InverseSubruleSpec(Table, kw_only=True):
    description: NonEmptyText
    alternatives: Annotated[list[InverseAlternativeSpec], Meta(min_length=1)]


class InverseRuleSpec(Table, kw_only=True):
    description: NonEmptyText
    say: NonEmptyText
    write: str = ""  # with none, the rule keeps its words from being written as digits
    semiotic_class: str = ""
    where: dict[str, str] = {}
    conditions: list[str] = field(name="if", default_factory=list)
    unit_style: Literal["full", "short"] | None = None
    score_with_model: bool = False
    log_prior: float = 0.0
    spell_if_small: bool = False
    examples: list[str] = []


class InverseSettings(Table, kw_only=True):
    decimal_words: list[str] = []
    first_words: list[str] = []


class Grammar(Struct):
    """All of a language's definitions. A name that is private to a file is prefixed with the file's name."""

    language: LanguageSpec
    patterns: dict[str, str] = {}
    word_lists: dict[str, WordListSpec] = {}
    conditions: dict[str, ConditionSpec] = {}
    subrules: dict[str, SubruleSpec] = {}
    rules: dict[str, RuleSpec] = {}
    # For each variant, the starting log odds of each condition. Models store weights under both names.
    variants: dict[str, dict[str, float]] = {}
    weighted_conditions: dict[str, str] = {}  # from a name in `variants` to its key in `conditions`


class InverseGrammarSpec(Struct):
    settings: InverseSettings = field(default_factory=InverseSettings)
    subrules: dict[str, InverseSubruleSpec] = {}
    rules: dict[str, InverseRuleSpec] = {}
