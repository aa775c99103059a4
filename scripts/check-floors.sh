#!/usr/bin/env bash
# Run the tests in tests/floors.txt on the lowest versions that pyproject.toml allows.
# Arguments after the first go to pytest in their place.
set -eu
bin=$(cd "$1" && pwd)
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python=$scratch/env/bin/python

install() { "$bin/uv" pip install --quiet --python "$python" --excludes <(echo torch) "$@"; }
packages_of() { "$1" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

"$bin/uv" venv --quiet --python "$bin/python" "$scratch/env"
install --resolution lowest-direct --requirements pyproject.toml --extra all
"$bin/uv" pip freeze --quiet --python "$python" >"$scratch/lowest.txt"
install --constraints "$scratch/lowest.txt" --editable . --requirements - <<<"
  arcadedb-embedded
  hypothesis
  nbclient
  pytest
  pytest-asyncio
  pytest-xdist
  sympy  # For torch."
# Neither has a floor of ours, and uv would fetch torch's CUDA build.
ln -s "$(packages_of "$bin/python")"/{torch*,functorch,en_core_web_sm*} "$(packages_of "$python")"

"$python" scripts/check_floors_installed.py
unset PYTHONDONTWRITEBYTECODE  # Only what is imported gets compiled, and only once.
"$python" -m pytest --quiet -n 2 --dist loadfile --disable-warnings "${@:-@tests/floors.txt}"
