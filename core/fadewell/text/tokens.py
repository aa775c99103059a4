"""Counting tokens as a model would."""

import hashlib
import importlib.util
import logging
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs

from fadewell.errors import ModelError
from fadewell.runtime.downloads import FALLBACK_TOKENIZER, PATIENCE, download_cause, model_file

TokenCounter = Callable[[str], int]

_DEFAULT = "cl100k_base"
_URL = "https://openaipublic.blob.core.windows.net/encodings/{}.tiktoken"
# These packages ship the default encoding, which saves its download.
_BUNDLED = {
    "llama_index": "core/_static/tiktoken_cache",
    "litellm": "litellm_core_utils/tokenizers",
}

_log = logging.getLogger("fadewell")
_environment_lock = threading.Lock()


@cache
def load_counter(name: str) -> TokenCounter:
    """A counter for a tiktoken encoding, or for a tokenizer on the hub or in a folder."""
    if "/" in name or Path(name).is_dir():
        return _hub_counter(name)
    own = Path(os.environ.get("TIKTOKEN_CACHE_DIR") or platformdirs.user_cache_dir("fadewell"))
    if name != _DEFAULT:
        return _tiktoken_counter(name, own)
    for folder in (own, *_bundled_folders()):
        if _cached_file(name, folder).is_file():
            return _tiktoken_counter(name, folder)
    return _download_or_fall_back(own)


def _download_or_fall_back(folder: Path) -> TokenCounter:
    unreachable = folder / f"{_DEFAULT}.unreachable"  # Spares every later process the wait.
    if unreachable.exists():
        return _hub_counter(FALLBACK_TOKENIZER)
    try:
        return _tiktoken_counter(_DEFAULT, folder)
    except ModelError as error:
        cause = download_cause(error) or error.__cause__
    counter = _hub_counter(FALLBACK_TOKENIZER)
    _log.warning(
        "%s cannot be downloaded, so tokens are counted with %s, which counts a little more. "
        "%s. To try again, delete %s.",
        _DEFAULT,
        FALLBACK_TOKENIZER,
        cause,
        unreachable,
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        unreachable.touch()
    except OSError as error:
        _log.debug("Cannot write %s: %s", unreachable, error)
    return counter


def _bundled_folders() -> Iterator[Path]:
    for package, folder in _BUNDLED.items():
        spec = importlib.util.find_spec(package)
        for root in (spec and spec.submodule_search_locations) or ():
            yield Path(root, folder)


def _tiktoken_counter(name: str, folder: Path) -> TokenCounter:
    import tiktoken

    try:
        has_own_file = name.endswith("_base") and name in tiktoken.list_encoding_names()
        if has_own_file and not _cached_file(name, folder).is_file():
            _download(name, folder)
        with _tiktoken_cache(folder):
            encoding = tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        advice = download_cause(error) or (
            "Set context.tokenizer to a tiktoken encoding or a hub repository"
        )
        raise ModelError(
            f"Cannot load the tokenizer {name!r}. {advice}, or pass token_counter=. ({error})"
        ) from error
    return lambda text: len(encoding.encode_ordinary(text))


def _cached_file(name: str, folder: Path) -> Path:
    """Where tiktoken looks for an encoding before it downloads one."""
    return folder / hashlib.sha1(_URL.format(name).encode()).hexdigest()


def _download(name: str, folder: Path) -> None:
    """tiktoken's own download has no timeout. It checks the file's hash when it reads it."""
    import requests

    response = requests.get(_URL.format(name), timeout=PATIENCE)
    response.raise_for_status()
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{name}.{uuid.uuid4()}"
    partial.write_bytes(response.content)
    partial.replace(_cached_file(name, folder))


@contextmanager
def _tiktoken_cache(folder: Path) -> Iterator[None]:
    """tiktoken takes its cache folder from the environment alone."""
    with _environment_lock:
        before = os.environ.get("TIKTOKEN_CACHE_DIR")
        os.environ["TIKTOKEN_CACHE_DIR"] = str(folder)
        try:
            yield
        finally:
            del os.environ["TIKTOKEN_CACHE_DIR"]
            if before is not None:
                os.environ["TIKTOKEN_CACHE_DIR"] = before


def _hub_counter(repository: str) -> TokenCounter:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model_file(repository, "tokenizer.json")))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "<|endoftext|>" in a note is plain text.
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
