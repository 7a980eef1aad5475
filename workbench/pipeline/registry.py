"""Code by name and version. A frozen protocol names a version, and that chooses the code for as long as it is run."""

from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from workbench.errors import CheckError

T = TypeVar("T")


class Registry(Generic[T]):
    """`noun` says in a message what is registered, such as "stage". Versions count from 1."""

    def __init__(self, noun: str, code: Mapping[str, Mapping[int, T]]) -> None:
        self.noun = noun
        self._code = {name: dict(versions) for name, versions in code.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._code)

    def versions(self, name: str) -> list[int]:
        """Oldest first; none for an unknown name."""
        return sorted(self._code.get(name, ()))

    def newest(self) -> dict[str, int]:
        """The version of each that a new protocol is frozen with."""
        return {name: self.versions(name)[-1] for name in self}

    def get(self, name: str, version: int) -> T:
        """Raises `CheckError` for one from a later release."""
        if version not in self.versions(name):
            raise CheckError(
                f'The protocol needs version {version} of the {self.noun} "{name}", which this release lacks. Upgrade.'
            )
        return self._code[name][version]
