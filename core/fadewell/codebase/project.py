"""What tells one project from another."""

import os
from pathlib import Path

from fadewell.errors import InvalidInputError
from fadewell.runtime.paths import file_path
from fadewell.text.digest import digest


def project_namespace(path: str | os.PathLike[str]) -> str:
    """A namespace for the project in a folder, such as "shop-3fa91c07".

    The digits stand for the folder's whole path, so two projects called "shop" stay apart.
    """
    root = project_root(path)
    return f"{printable(root.name)[:100] or 'project'}-{digest(str(root)) % 16**8:08x}"


def project_root(path: str | os.PathLike[str]) -> Path:
    try:
        root = file_path(path).resolve()
        if root.is_dir():
            return root
    except (OSError, RuntimeError) as error:
        raise InvalidInputError(f"Cannot open {path}: {error}.") from error
    raise InvalidInputError(f"{path} is not a folder. Pass the folder of a project.")


def printable(name: str) -> str:
    """A file's name need not be Unicode."""
    return os.fsencode(name).decode(errors="backslashreplace")
