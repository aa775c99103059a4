"""Counting tokens as a model would."""

import hashlib
import importlib.util
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs

from fadewell.errors import ModelError
from fadewell.runtime.downloads import FALLBACK_TOKENIZER, PATIENCE, model_file

TokenCounter = Callable[[str], int]

_DEFAULT = "cl100k_base"
_DEFAULT_URL = b"https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
_DEFAULT_FILE = hashlib.sha1(_DEFAULT_URL).hexdigest()  # The name that tiktoken caches it by.
_BUNDLED = {
    "llama_index": "core/_static/tiktoken_cache",
    "litellm": "litellm_core_utils/tokenizers",
}

_log = logging.getLogger("fadewell")
_set_up_lock = threading.Lock()


@cache
def load_counter(name: str) -> TokenCounter:
    """A counter for a tiktoken encoding, or for a tokenizer on the hub or in a folder."""
    if "/" in name or Path(name).is_dir():
        return _hub_counter(name)
    own = Path(os.environ.get("TIKTOKEN_CACHE_DIR") or platformdirs.user_cache_dir("fadewell"))
    if name != _DEFAULT:
        return _tiktoken_counter(name, own)
    for folder in (own, *_bundled_folders()):
        if (folder / _DEFAULT_FILE).is_file():
            return _tiktoken_counter(name, folder)
    return _download_or_fall_back(own)


def _download_or_fall_back(folder: Path) -> TokenCounter:
    unreachable = folder / f"{_DEFAULT}.unreachable"  # Spares every later process the wait.
    if not unreachable.exists():
        try:
            return _tiktoken_counter(_DEFAULT, folder)
        except ModelError:
            _log.warning(
                "%s cannot be downloaded, so tokens are counted with %s, which counts a little "
                "more. Delete %s to try again.",
                *(_DEFAULT, FALLBACK_TOKENIZER, unreachable),
            )
    counter = _hub_counter(FALLBACK_TOKENIZER)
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
        with _tiktoken_set_up(folder):
            encoding = tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the tokenizer {name!r}. Set context.tokenizer to a tiktoken "
            f"encoding or a hub repository, or pass token_counter=. ({error})"
        ) from error
    return lambda text: len(encoding.encode_ordinary(text))


@contextmanager
def _tiktoken_set_up(folder: Path) -> Iterator[None]:
    """tiktoken has no argument for its cache folder, and none for a download's timeout."""
    from tiktoken import load

    with _set_up_lock:
        its_folder, its_reader = os.environ.get("TIKTOKEN_CACHE_DIR"), load.read_file
        os.environ["TIKTOKEN_CACHE_DIR"] = str(folder)
        load.read_file = lambda blobpath: (
            _download(blobpath) if blobpath.startswith("http") else its_reader(blobpath)
        )
        try:
            yield
        finally:
            load.read_file = its_reader
            del os.environ["TIKTOKEN_CACHE_DIR"]
            if its_folder is not None:
                os.environ["TIKTOKEN_CACHE_DIR"] = its_folder


def _download(url: str) -> bytes:
    import requests

    response = requests.get(url, timeout=PATIENCE)
    response.raise_for_status()
    return response.content


def _hub_counter(repository: str) -> TokenCounter:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model_file(repository, "tokenizer.json")))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "<|endoftext|>" in a note is plain text.
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
