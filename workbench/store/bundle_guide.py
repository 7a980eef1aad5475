"""A bundle's README. `verify` compares it with this text, so the wording is part of format 1 and never changes."""

from workbench.store.runs import FOLDERS
from workbench.store.seals import Seal, sealed_id

GUIDE = """\
# How to check this bundle

It holds `{folder}`, sealed by Evidence Workbench, and under `store/` all that it bound. Its seal is

    {seal}

Compare that with the seal that its authors published, and give theirs to `--expect`: whoever can change a bundle can
change this page too. Digests prove that bytes are unchanged, not who wrote them or when.

With Evidence Workbench installed, offline and without unpacking anything:

    workbench verify BUNDLE.zip --expect SEAL
    workbench recompute BUNDLE.zip --expect SEAL

`verify` checks every file against the seal. `recompute` works the results out again with a second implementation, and
says for each stage how it was checked. Neither runs any code or notebook from the bundle.

Without it: unzip, and run `sha256sum -c manifest-sha256.txt` in the folder above. The seal is the SHA-256 of
`seal.json` there, and each file under `store/` is named by its own. The workbench's docs/formats.md has the rest.
{restriction}"""
RESTRICTION = (
    "The source text is left out, with the brief, the notebook and whatever else quotes it. What can still be checked: "
    "the seal, every file that is here, and the measures, tests and decision, from the recorded rankings and packages. "
    "What cannot: the units, ranks, scores, packages and supersession."
)


def guide_of(digest: str, seal: Seal, without_text: bool) -> bytes:
    restriction = f"\n{RESTRICTION}\n" if without_text else ""
    return GUIDE.format(folder=place_of(digest, seal), seal=digest, restriction=restriction).encode()


def place_of(digest: str, seal: Seal) -> str:
    """Where a sealed folder lies in a bundle."""
    return f"{FOLDERS[seal.kind]}/{seal.name}/{sealed_id(digest, seal)}"
