"""Fetching spaCy's model, which unlike the others does not download on first use."""

import importlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from fadewell.runtime.downloads import PATIENCE, download_cause
from fadewell_cli.terminal import warn

_SECONDS = 300
_LAST_LINES = 3


def fetch_spacy_model(name: str) -> None:
    """A failure stops nothing: the check that follows names the command."""
    if not name.isidentifier() or Path(name).exists() or find_spec(name):
        return
    import requests
    from spacy import about

    warn(f"Installing the spaCy model {name}.")
    # In a process of its own, since spaCy's command prints to stdout and exits on failure.
    command = [sys.executable, "-P", "-m", "spacy", "download", name]
    env = os.environ | {"UV_PYTHON": sys.executable}  # Without pip, spaCy leaves the choice to uv.
    try:
        # spaCy itself would wait for ever for a proxy that never answers.
        requests.head(about.__compatibility__, timeout=PATIENCE)
        subprocess.run(
            command, env=env, input=b"", capture_output=True, timeout=_SECONDS, check=True
        )
    except (requests.RequestException, subprocess.SubprocessError) as error:
        warn(f"The download failed, and Fadewell can work without this model. {_why(error)}.")
    importlib.invalidate_caches()


def _why(error: Exception) -> str:
    if isinstance(error, subprocess.TimeoutExpired):
        return f"It was not done in {_SECONDS} seconds"
    if isinstance(error, subprocess.CalledProcessError):
        said = (error.stderr or error.stdout or b"").decode(errors="replace").strip()
        return " ".join(said.splitlines()[-_LAST_LINES:]).rstrip(".") or "spaCy gave no reason"
    return download_cause(error) or str(error)
