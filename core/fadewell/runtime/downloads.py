"""Model files from the Hugging Face hub. A file that is on disk causes no request."""

from http import HTTPStatus
from pathlib import Path

from fadewell.errors import ModelError
from fadewell.runtime.causes import causes, system_cause

PATIENCE = 5.0  # Seconds that a server or proxy may stay silent before a download is given up.

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FALLBACK_TOKENIZER = "openai-community/gpt2"

# The models that Fadewell chooses by itself cannot change under their users.
_REVISIONS = {
    DEFAULT_EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_EMBEDDER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    FALLBACK_TOKENIZER: "607a30d783dfa663caf39e06633721c8d4cfcd7e",
}
_BY_CLASS_NAME = {  # Which HTTP library the hub's client uses depends on its version.
    "OfflineModeIsEnabled": "Downloads are turned off. Unset HF_HUB_OFFLINE",
    "ProxyError": "The proxy gives no connection. Check the network, and HTTPS_PROXY",
}


def model_file(repository: str, name: str) -> Path:
    """The path of a file in a local folder or hub repository, downloaded if need be."""
    if (local := Path(repository, name)).is_file():
        return local
    if Path(repository).is_absolute():
        raise ModelError(f"The model {repository!r} is no folder that holds {name}.")
    try:
        return _cached(repository, name) or _download(repository, name)
    except Exception as error:  # The hub's client raises its transport's errors as they come.
        raise model_error(f"Cannot download {name} of the model {repository!r}", error) from error


def model_error(failure: str, error: Exception) -> ModelError:
    cause = download_cause(error) or "Check the name"
    return ModelError(f"{failure}. {cause}, or name a local folder that holds the model. ({error})")


def download_cause(error: BaseException) -> str | None:
    """Why a download failed, with its remedy, unless that may be a wrong name."""
    for cause in causes(error):
        status = getattr(getattr(cause, "response", None), "status_code", None) or 0
        if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return f"The server is busy or failing (HTTP {status}). Try again later"
        if status == HTTPStatus.FORBIDDEN:
            return "Access is denied (HTTP 403). Check any proxy, and HF_TOKEN for a gated model"
    named = (_BY_CLASS_NAME.get(type(cause).__name__) for cause in causes(error))
    return next(filter(None, named), None) or system_cause(error)


def check_hub_answers() -> None:
    """Raise if the hub is silent. Left to itself, its client waits and retries for minutes."""
    from huggingface_hub import constants, get_session

    get_session().head(constants.ENDPOINT, timeout=PATIENCE)


def _cached(repository: str, name: str) -> Path | None:
    """Failing the pinned revision, the one that was last downloaded, which wrote any old store."""
    from huggingface_hub import try_to_load_from_cache

    for revision in (_REVISIONS.get(repository), None):
        if isinstance(found := try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(found)
    return None


def _download(repository: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    check_hub_answers()
    return Path(hf_hub_download(repository, name, revision=_REVISIONS.get(repository)))
