"""The multilingual embedding model: whether a store needs it, and switching to it."""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import typer

from fadewell import ConfigError, MemoryBank, ModelError
from fadewell.runtime.downloads import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER
from fadewell.text.language import is_english
from fadewell_cli.failures import PROBLEMS
from fadewell_cli.options import Session
from fadewell_cli.setup import settings
from fadewell_cli.terminal import progress_bar, warn

_QUESTION = "Will you write in languages other than English? That needs a 500 MB model."
_OFFER = (
    "The default embedding model reads English, so other languages are searched mostly by their "
    'words. To search them by meaning, `pip install "fadewell[models]"` and run '
    "`fadewell init --multilingual`."
)
_OTHER_EMBEDDER = "fadewell reindex"  # The remedy for a store that another model wrote.

_SAMPLED_SCOPES = 50
_SAMPLED_MEMORIES = 100
_NOTABLE_SHARE = 0.2


def suggestion(bank: MemoryBank) -> str | None:
    """Advice for a store in which some user often writes another language."""
    if bank.config.embedding.model != DEFAULT_EMBEDDER:
        return None
    for user in bank.users()[-_SAMPLED_SCOPES:]:
        newest = user.memories(limit=_SAMPLED_MEMORIES, newest_first=True)
        foreign = sum(not is_english(memory.text) for memory in newest)
        if foreign and foreign >= _NOTABLE_SHARE * len(newest):
            return (
                f"{foreign} of the newest {len(newest)} memories of {user.user_id!r} "
                f"are not in English. {_OFFER}"
            )
    return None


def choose_embedder(
    session: Session, config: Path | None, wanted: bool | None, *, is_new: bool
) -> None:
    """Switch to the multilingual model and convert the store, or else offer to."""
    before = session.bank.config.embedding.model
    if wanted is None and before == DEFAULT_EMBEDDER:
        can_ask = is_new and not session.as_json and find_spec("sentence_transformers")
        wanted = bool(can_ask and sys.stdin.isatty() and typer.confirm(_QUESTION, err=True))
        if not wanted:
            warn(_OFFER)
    if wanted and before != MULTILINGUAL_EMBEDDER:
        _switch(config)
        session.close()
        if session.bank.config.embedding.model != MULTILINGUAL_EMBEDDER:
            warn("FADEWELL_EMBEDDING__MODEL overrides the config. Unset it, and run this again.")
            raise typer.Exit(PROBLEMS)
    if wanted and any(_OTHER_EMBEDDER in problem for problem in session.bank.check()):
        with progress_bar("Embedding") as advance:
            session.bank.reindex(progress=advance)
        with progress_bar("Reading again") as advance:
            session.bank.consolidate(progress=advance)


def _switch(config: Path | None) -> None:
    """Name the model in the config, but only once it has been seen to load."""
    if config is None:
        raise ConfigError(
            "A database has no config file of its own. Name one with --config, or set "
            f"FADEWELL_EMBEDDING__MODEL={MULTILINGUAL_EMBEDDER} and run `fadewell reindex`."
        )
    warn("Loading the multilingual model. The first time, this downloads it.")
    trial = {"embedding": {"model": MULTILINGUAL_EMBEDDER}, "writing": {"spacy_model": ""}}
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder, config=trial) as bank:
        if problems := bank.check():
            raise ModelError(f"{problems[0]} The config is unchanged.")
    settings.set_value(config, "embedding", "model", MULTILINGUAL_EMBEDDER)
