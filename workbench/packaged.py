"""Where the files that ship with the workbench lie."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def packaged_notebooks() -> Path:
    """In the wheel they lie inside the package; in a checkout, beside it."""
    inside = PACKAGE / "notebooks"
    return inside if inside.is_dir() else PACKAGE.parent / "notebooks"
