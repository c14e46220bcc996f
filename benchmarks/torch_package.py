"""Tunes, exports and installs a PyTorch package, as a user would."""

import importlib
import subprocess
import sys
from pathlib import Path
from typing import Any

from tools import GFXTUNE


def tuned_package(name: str, folder: Path, *run_arguments: str) -> Any:
    """The database is FOLDER/NAME.db, so a second call measures nothing again."""
    database, source, site = (str(folder / part) for part in (f"{name}.db", name, f"{name}-site"))
    for command in (
        [GFXTUNE, "run", "--db", database, *run_arguments],
        [GFXTUNE, "export", "--db", database, "--format", "torch", "--prefix", name, "-o", source],
        [sys.executable, "-m", "pip", "install", "--no-index", "--upgrade", "-t", site, source],
    ):
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    sys.path.append(site)
    return importlib.import_module(f"{name}_torch")
