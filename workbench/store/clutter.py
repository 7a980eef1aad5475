"""What editors and file managers leave in a folder that someone has only looked at."""

from fnmatch import fnmatchcase
from pathlib import PurePath

#: A sealed folder may hold these. They are never read, sealed or bundled.
CLUTTER_FILES = (".DS_Store", "Thumbs.db", "desktop.ini", "._*")
CLUTTER_FOLDER = ".ipynb_checkpoints"


def is_clutter(file: PurePath) -> bool:
    """`file` is a path within the sealed folder or bundle."""
    name = file.name.lower()
    return file.parent.name == CLUTTER_FOLDER or any(fnmatchcase(name, each.lower()) for each in CLUTTER_FILES)
