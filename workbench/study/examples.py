"""The real studies behind the README's figures. Their third-party sources are fetched, never shipped."""

import tomllib
from importlib.util import find_spec
from pathlib import Path

from workbench.errors import InputError, did_you_mean
from workbench.progress import track
from workbench.store.digests import digest_file, hex_of

EXAMPLES = Path(__file__).parent.parent / "examples"
ORIGIN = "https://raw.githubusercontent.com/chris-page-gov/okf-dwp"
#: Third-party files that a folder of sources may have beside them.
COMPANIONS = ("vocabulary.csv", "stopwords.txt", "profiles.json", "staff-questions.csv", "staff-leads.csv")
#: Collections that people labelled on exact spans, and the tables that each has beside its sources.
LABELLED = ("doc2dial", "privacyqa", "contractnli")
LABELLED_TABLES = ("documents.csv", "questions.csv", "judgments.csv")


def example_folder(name: str) -> Path:
    known = [folder.name for folder in EXAMPLES.iterdir() if folder.is_dir()]
    if name not in known:
        advice = did_you_mean(name, [*known, *LABELLED]) or f" There are: {', '.join([*known, *LABELLED])}."
        raise InputError(f'There is no example "{name}".{advice}')
    return EXAMPLES / name


def labelled_collection(name: str, origin: Path | str | None) -> Path:
    """The folder of one of `LABELLED`, which is `origin` or lies in it."""
    places = [] if origin is None else [Path(origin, name), Path(origin, "people", name), Path(origin)]
    for place in places:
        if (place / "sources").is_dir() and all((place / table).is_file() for table in LABELLED_TABLES):
            return place
    raise InputError(
        f'The example "{name}" is not downloaded. Give --from a folder with sources/ and {", ".join(LABELLED_TABLES)}.'
    )


def cuts_protocol(name: str) -> str:
    return (EXAMPLES / "cuts.toml").read_text(encoding="utf-8").replace("{name}", name)


def third_party_files(example: Path, origin: Path | str | None, downloads: Path) -> dict[str, Path]:
    """Each file by its path under `data/`. `origin` is a folder, or the address of a mirror of the repository.

    Raises `InputError` unless every source has its pinned digest.
    """
    pins = tomllib.loads((example / "sources.toml").read_text(encoding="utf-8"))
    if origin is None or str(origin).startswith(("http://", "https://")):
        base, sources = str(origin or ORIGIN).rstrip("/"), track(pins.items(), "Downloading", len(pins))
        return {
            f"sources/{name}": _download(f"{base}/{pin['path']}", pin["sha256"], downloads) for name, pin in sources
        }
    folder = Path(origin)
    places = [folder / example.name / "sources", folder / "sources", folder]
    found = next((place for place in places if place.is_dir()), folder)
    for name, pin in pins.items():
        if not (found / name).is_file():
            raise InputError(f'"{found}" lacks {name}. Name the folder that holds the sources, or leave out --from.')
        if hex_of(digest_file(found / name)) != pin["sha256"]:
            raise InputError(f'"{found / name}" is not the pinned file, whose SHA-256 is {pin["sha256"]}.')
    beside = {name: home / name for name in COMPANIONS for home in (found.parent, found) if (home / name).is_file()}
    return {f"sources/{name}": found / name for name in pins} | beside


def _download(url: str, sha256: str, folder: Path) -> Path:
    if find_spec("pooch") is None:
        raise InputError(
            'Downloading needs pooch: pip install ".[datasets]" in the workbench\'s checkout. Or use --from.'
        )
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, known_hash=sha256, path=folder))
    except ValueError as error:
        raise InputError(f"{url} is not the pinned file, whose SHA-256 is {sha256}. Use --from FOLDER.") from error
    except OSError as error:
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code} {response.reason}"
        raise InputError(f"{url} could not be downloaded ({cause}). Use --from FOLDER.") from error
