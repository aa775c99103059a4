"""Model files from the Hugging Face hub. A file that is on disk causes no request."""

from pathlib import Path

from fadewell.errors import ModelError


def cached_file(repository: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, name)
    return Path(found) if isinstance(found, str) else None


def model_file(repository: str, name: str) -> Path:
    """The path of a file in a local folder or hub repository, downloaded if need be."""
    if (local := Path(repository, name)).is_file():
        return local
    from huggingface_hub import hf_hub_download

    try:
        return cached_file(repository, name) or Path(hf_hub_download(repository, name))
    except Exception as error:  # The hub's client raises its transport's errors as they come.
        raise ModelError(
            f"Cannot download {name} of the model {repository!r}. Check the name and the "
            f"connection to huggingface.co, or name a local folder that holds the model. ({error})"
        ) from error
