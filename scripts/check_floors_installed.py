"""Fail if a floor in pyproject.toml is not the installed version, since no test would try it."""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = [group for name, group in project["optional-dependencies"].items() if name != "dev"]
problems = []
for wanted in (Requirement(line) for group in [project["dependencies"], *extras] for line in group):
    floors = [Version(each.version) for each in wanted.specifier if each.operator == ">="]
    if wanted.name != project["name"] and floors != [Version(lowest := version(wanted.name))]:
        problems.append(f"{wanted}: the lowest that installs is {lowest}. Make that the floor.")
sys.exit("\n".join(problems) or None)
