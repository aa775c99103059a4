"""Install each system in its own virtual environment, and download its models."""

import argparse
import shutil
import subprocess
import sys
import venv
from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks import jobs, worker
from benchmarks.adapters import Line, Thread
from benchmarks.options import add_systems
from benchmarks.systems import SYSTEMS, System

_TORCH = "torch==2.13.0"
_SPACY_MODEL = "en_core_web_sm"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.setup", description=__doc__)
    add_systems(parser)
    for name in parser.parse_args().systems:
        system = SYSTEMS[name]
        _install(system)
        _try_out(system)
        print(f"{name} is ready. {system.describe()}", flush=True)


def _install(system: System) -> None:
    if not system.site_packages.exists():
        venv.create(system.environment, with_pip=True, symlinks=sys.platform != "win32")
    pip = [str(system.python), "-m", "pip", "install", "--disable-pip-version-check"]
    if system.uses_torch:
        # Through pip, whose settings can choose a CPU build, and before anything asks for another.
        _install_with(pip, _TORCH)
    _install_with(_uv(system) or pip, *system.requirements)
    if system.uses_spacy:
        _copy_spacy_model(system)


def _try_out(system: System) -> None:
    """Write and find one turn. This is the only time that a system may download its models."""
    thread = Thread("trial", datetime.now(UTC), (Line("1", "Ana", "I live in Hanoi."),))
    job = partial(jobs.ask_afresh, system.adapter, [thread], ["Does Ana live in Hanoi?"], [100])
    (answer,) = worker.run(system, job, may_download=True)
    if not answer["hits"]:
        raise SystemExit(f"{system.name} is installed, but did not find the turn that it stored.")


def _uv(system: System) -> list[str] | None:
    """uv is quicker than pip. It must be told to compile bytecode, or cold starts would suffer."""
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    if uv is None:
        return None
    return [uv, "pip", "install", "--compile-bytecode", "--python", str(system.python)]


def _install_with(installer: list[str], *requirements: str) -> None:
    if subprocess.run([*installer, "--quiet", *requirements]).returncode:
        raise SystemExit(f"Could not install {' '.join(requirements)}; see above.")


def _copy_spacy_model(system: System) -> None:
    """The model is not on PyPI, so take the one from the running environment."""
    spec = find_spec(_SPACY_MODEL)
    if spec is None or spec.origin is None:
        raise SystemExit(f"{system.name} needs a model: python -m spacy download {_SPACY_MODEL}")
    for folder in Path(spec.origin).parent.parent.glob(f"{_SPACY_MODEL}*"):
        shutil.copytree(folder, system.site_packages / folder.name, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
