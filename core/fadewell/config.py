"""One typed configuration. Code overrides the environment, which overrides `config.toml`."""

import json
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

from fadewell.errors import ConfigError, InvalidInputError
from fadewell.runtime.decoding import decode
from fadewell.runtime.zones import time_zone

CONFIG_FILE = "config.toml"
DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"

_BOLT_URL = re.compile(
    r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\w:.]+])(:\d{1,5})?/?(\?policy=[\w-]+)?"
)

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
    unknown = problem["type"] == "extra_forbidden"
    message = "no such setting" if unknown else problem["msg"].removeprefix("Value error, ")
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
    reconcile: bool = True
    profile: bool = True
    mask_secrets: bool = True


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
    values = _merge(_merge(_read_file(file) if file else {}, _read_environment()), code)
    try:
        config = Config(**values)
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


def _read_environment() -> dict[str, Any]:
    """`FADEWELL_FIDELITY__FLOOR=0.1` sets `floor` in `[fidelity]`. Lists are written as JSON."""
    values: dict[str, Any] = {}
    for name, text in os.environ.items():
        if not name.startswith("FADEWELL_") or ("__" not in name and name != "FADEWELL_ZONE"):
            continue
        is_list = text.startswith("[") and not name.endswith("PASSWORD")
        try:
            value: Any = json.loads(text) if is_list else text
        except json.JSONDecodeError as error:
            raise ConfigError(f"{name} is not a JSON list: {error}.") from error
        for key in reversed(name.removeprefix("FADEWELL_").lower().split("__")):
            value = {key: value}
        values = _merge(values, value)
    return values


def _merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[str(key)] = _merge(base[key], value) if both_tables else value
    return merged
