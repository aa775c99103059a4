"""One typed configuration. Code overrides the environment, which overrides `config.toml`."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
)

from fadewell.errors import ConfigError, InvalidInputError
from fadewell.runtime.decoding import decode
from fadewell.runtime.downloads import DEFAULT_EMBEDDER
from fadewell.runtime.zones import time_zone

CONFIG_FILE = "config.toml"

_BOLT_URL = re.compile(
    r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\w:.]+])(:\d{1,5})?/?(\?policy=[\w-]+)?"
)
_MOST_EXAMPLES = 50
_TOPIC_NAME = re.compile(r"\w[\w -]{0,39}")
_PLAINER = {"extra_forbidden": "no such setting", "tuple_type": 'write a list, as in ["a", "b"]'}

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Part = Literal["vectors", "keywords", "graph", "conversation", "dates"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise ConfigError("; ".join(map(_explain, error.errors()))) from None


def _explain(problem: Mapping[str, Any]) -> str:
    message = _PLAINER.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return ": ".join([*map(str, problem["loc"]), message.rstrip(".")])


class RatesConfig(Section):
    """Base decay per day, by kind."""

    strategy: Positive = 0.10
    fact: Positive = 0.16
    episode: Positive = 0.16
    assumption: Positive = 0.20
    failure: Positive = 0.35


class ForgettingConfig(Section):
    enabled: bool = True
    prune: Literal["dormant", "delete"] = "dormant"
    prune_below: Share = 0.05
    active_days_only: bool = False
    rates: RatesConfig = RatesConfig()


class FidelityConfig(Section):
    enabled: bool = True
    full_threshold: Share = 0.6
    summary_threshold: Share = 0.35
    essence_threshold: Share = 0.2
    floor: Share = 0.05
    essence_generator: Literal["extractive", "llm"] = "extractive"

    @model_validator(mode="after")
    def _thresholds_descend(self) -> Self:
        if not self.full_threshold > self.summary_threshold > self.essence_threshold:
            raise ValueError("keep full_threshold > summary_threshold > essence_threshold")
        return self


class ContextConfig(Section):
    tokenizer: str = "cl100k_base"
    pinned_share: Share = 0.4
    profile_share: Share = 0.35
    ghost_share: Share = 0.15


class EmbeddingConfig(Section):
    model: str = DEFAULT_EMBEDDER
    threads: Annotated[int, Field(ge=1)] = 1
    workers: Count = 0  # How many texts are embedded at once. 0 is one for each core, up to 8.
    query_prefix: str | None = None
    passage_prefix: str | None = None


class SearchConfig(Section):
    reranker: str | None = None
    without: tuple[Part, ...] = ()


class WritingConfig(Section):
    spacy_model: str = "en_core_web_sm"
    reader_model: str | None = None  # The base of the reader, if not the one that suits the store.
    reconcile: bool = True
    profile: bool = True
    mask_secrets: bool = True


class PrivacyConfig(Section):
    never: tuple[str, ...] = ()  # Topics whose clauses are not stored.
    keep_days: Positive | None = None
    grace_days: Annotated[float, Field(ge=0, le=36_500)] = 7


class TopicConfig(Section):
    """A product's own topic."""

    examples: tuple[str, ...]
    essential: bool = False  # Its entries never fade.
    single: bool = False  # It holds one current value, so the newer ends the older.

    @field_validator("examples")
    @classmethod
    def _examples_have_words(cls, examples: tuple[str, ...]) -> tuple[str, ...]:
        if not 0 < len(examples) <= _MOST_EXAMPLES:
            raise ValueError(f"give 1 to {_MOST_EXAMPLES} things that a user might say")
        if not all(any(map(str.isalnum, example)) for example in examples):
            raise ValueError("one has no words")
        return examples


class StorageConfig(Section):
    index: Literal["chroma", "exact"] = "chroma"
    chroma_url: str | None = Field(default=None, repr=False)
    exact_up_to: Count = 20_000
    index_batch: Annotated[int, Field(ge=1)] = 256
    pool_size: Annotated[int, Field(ge=1)] = 8
    timeout: Positive = 30


class GraphConfig(Section):
    """A Neo4j server that gets a copy of the graph."""

    url: str | None = None
    user: str = "neo4j"
    password: SecretStr | None = None
    database: str | None = None
    timeout: Positive = 15

    @field_validator("url")
    @classmethod
    def _url_is_an_address_alone(cls, url: str | None) -> str | None:
        if url and not _BOLT_URL.fullmatch(url):
            raise ValueError(
                "write bolt://host:port or neo4j+s://host, and set user and password on their own"
            )
        return url


class LlmConfig(Section):
    model: str | None = None
    api_base: str | None = Field(default=None, repr=False)
    timeout: Positive = 20
    min_priority: Annotated[int, Field(ge=0, le=10)] = 3
    max_input_chars: Annotated[int, Field(ge=200)] = 4_000
    max_calls: Count = 20
    extract: bool = False
    daily_calls: Count = 100
    batch_size: Annotated[int, Field(ge=1, le=100)] = 8
    batch_wait: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 60
    params: dict[str, Any] = Field(default_factory=dict, repr=False)

    @field_validator("params")
    @classmethod
    def _params_are_free(cls, params: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(params.keys() & {"model", "api_base", "timeout", "messages", "stream"}):
            raise ValueError(f"{taken[0]} cannot be set here")
        return params


class McpConfig(Section):
    index_roots: tuple[str, ...] = ()


class Config(Section):
    """All settings. Sections may be given as dicts: `Config(fidelity={"floor": 0.1})`."""

    zone: str | None = None  # The time zone of users who are given none of their own.
    forgetting: ForgettingConfig = ForgettingConfig()
    fidelity: FidelityConfig = FidelityConfig()
    context: ContextConfig = ContextConfig()
    embedding: EmbeddingConfig = EmbeddingConfig()
    search: SearchConfig = SearchConfig()
    writing: WritingConfig = WritingConfig()
    privacy: PrivacyConfig = PrivacyConfig()
    topics: dict[str, TopicConfig] = Field(default_factory=dict)
    storage: StorageConfig = StorageConfig()
    graph: GraphConfig = GraphConfig()
    llm: LlmConfig = LlmConfig()
    mcp: McpConfig = McpConfig()

    @field_validator("zone")
    @classmethod
    def _zone_is_known(cls, zone: str | None) -> str | None:
        if zone is not None:
            time_zone(zone)
        return zone

    @field_validator("topics", mode="before")
    @classmethod
    def _topics_are_tables(cls, topics: object) -> object:
        """A list alone is a topic's examples."""
        if not isinstance(topics, Mapping):
            raise ValueError('write a table, as in billing = ["we pay by invoice"]')
        for name in map(str, topics):
            if not _TOPIC_NAME.fullmatch(name) or name != name.strip().lower():
                raise ValueError(f"name {name!r} in up to 40 lower-case letters, digits, _ or -")
        return {
            name: given if isinstance(given, Mapping | TopicConfig) else {"examples": given}
            for name, given in topics.items()
        }

    @property
    def uses_llm(self) -> bool:
        return self.llm.extract or self.fidelity.essence_generator == "llm"


ConfigSource = Config | Mapping[str, Any] | str | os.PathLike[str] | None


def default_location() -> str:
    """Where a bank opens when it is given no location."""
    return os.environ.get("FADEWELL_HOME") or platformdirs.user_data_dir("fadewell")


def load_config(given: ConfigSource, folder: Path | None, *, has_own_llm: bool = False) -> Config:
    """Merge the file, the environment and `given`, which may instead name the file."""
    file = folder / CONFIG_FILE if folder and os.path.isfile(folder / CONFIG_FILE) else None  # noqa: PTH113
    code: Mapping[str, Any] = {}
    if isinstance(given, str | os.PathLike):
        file = Path(given)
    elif isinstance(given, Config):
        code = given.model_dump(exclude_unset=True)
    elif isinstance(given, Mapping):
        code = given
    elif given is not None:
        raise ConfigError(f"config must be a Config, a dict or a path, not {type(given).__name__}.")
    written = _read_file(file) if file else {}
    try:
        config = _combine({str(name): value for name, value in code.items()}, written)
        if config.uses_llm and not (config.llm.model or has_own_llm):
            raise ConfigError(
                'llm.extract or essence_generator = "llm" needs a model, in [llm] or as llm='
            )
        return config
    except ConfigError as error:
        places = f"{file}, " if file else ""
        raise ConfigError(
            f"Bad configuration: {error}. Check {places}FADEWELL_* variables and config=."
        ) from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes(), "it").text)
    except (OSError, InvalidInputError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"Cannot read {path} as TOML: {str(error).rstrip('.')}.") from error


def _combine(code: dict[str, Any], written: dict[str, Any]) -> Config:
    """`Config` itself reads no environment, so that `Config()` is always the defaults."""

    class Settings(Config, BaseSettings):  # type: ignore[misc]
        @classmethod
        def settings_customise_sources(
            cls, *_: Any, **__: Any
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            environment = _Environment(cls, env_prefix="FADEWELL_", env_nested_delimiter="__")
            return InitSettingsSource(cls, code), environment, InitSettingsSource(cls, written)

    return Config(**Settings().model_dump(exclude_unset=True))


class _Environment(EnvSettingsSource):
    """Every FADEWELL_X__Y must be a setting. Of the other variables, only FADEWELL_ZONE is one."""

    def __call__(self) -> dict[str, Any]:
        names = (re.match("fadewell_(.*?)__", name) for name in self.env_vars)
        # A misspelt section would be passed over in silence, unless it is put forward here.
        sections: dict[str, Any] = {name[1]: {} for name in names if name}
        return sections | super().__call__()

    def get_field_value(self, field: FieldInfo, field_name: str) -> tuple[Any, str, bool]:
        value, key, is_complex = super().get_field_value(field, field_name)
        return None if self.field_is_complex(field) else value, key, is_complex

    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        try:
            return super().decode_complex_value(field_name, field, value)
        except ValueError:
            return value  # Validation then refuses it, and names the setting.
