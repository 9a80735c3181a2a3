"""Public data files that are not part of the repository."""

import os
from pathlib import Path

FOLDER = Path(os.environ.get("ARETE_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))


def find(name: str) -> str | None:
    path = FOLDER / name
    return str(path) if path.exists() else None
