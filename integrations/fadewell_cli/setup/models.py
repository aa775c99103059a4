"""Fetching spaCy's model, which unlike the others does not download on first use."""

import importlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from fadewell.runtime.downloads import PATIENCE
from fadewell_cli.terminal import warn

_SECONDS = 300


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
    except (requests.RequestException, subprocess.SubprocessError):
        warn("The download failed, and everything else works without it.")
    importlib.invalidate_caches()
