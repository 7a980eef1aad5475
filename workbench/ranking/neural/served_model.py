"""An embedding model behind an OpenAI-compatible API."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.models.endpoint import Endpoint
from workbench.progress import say
from workbench.ranking.neural.model import SCALE, VECTOR, Encoder, Role, stated_threads
from workbench.store.digests import digest_value, hex_of
from workbench.store.files import write_atomically

#: The most texts in one request: some servers take no more.
REQUEST_TEXTS = 32
#: A served model has no files to digest, and one name may stand for several. Its vector of this text identifies it.
PROBE = "A claim must be made within one month of the day on which the conditions are met."
#: The least cosine of two such vectors from one model. Hosted models vary a little from call to call.
SAME_MODEL = 0.995


class ServedModel(Encoder):
    def __init__(self, name: str, url_variable: str, key_variable: str, cache: Path) -> None:
        self.name, self._url_variable, self._key_variable = name, url_variable, key_variable
        self._probes = cache / "vectors" / hex_of(digest_value(name))

    @cached_property
    def identity(self) -> Any:
        """The first vector of `PROBE` that the study had from this model, so that its cached vectors stay in use."""
        known = (np.frombuffer(path.read_bytes(), VECTOR).tolist() for path in sorted(self._probes.glob("*.probe")))
        if not (probe := next(filter(self.gives, known), None)):
            probe = self._probe.tolist()
            write_atomically(self._probes / f"{hex_of(digest_value(probe))}.probe", self._probe.tobytes())
        return {"probe": probe}

    def gives(self, probe: Sequence[int]) -> bool:
        """Whether the server now has the model that gave this vector of `PROBE`."""
        return len(probe) == len(self._probe) and bool(np.array(probe) @ self._probe >= SAME_MODEL * SCALE**2)

    def fullness(self, texts: Sequence[str]) -> list[float]:
        return [0] * len(texts)

    def floats(self, role: Role, texts: Sequence[str]) -> Any:
        sent = [role.prefix + text for text in texts]
        requests = [sent[start : start + REQUEST_TEXTS] for start in range(0, len(sent), REQUEST_TEXTS)]
        with ThreadPoolExecutor(stated_threads() or len(requests)) as pool:
            return [row for rows in pool.map(self._connection.vectors, requests) for row in rows]

    @cached_property
    def _probe(self) -> Any:
        return self.vectors(Role(False, ""), [PROBE])[0]

    @cached_property
    def _connection(self) -> Any:
        # Imported here, since a run needs neither the library nor its second of start-up.
        from workbench.models.embeddings import EmbeddingConnection

        if not (url := os.environ.get(self._url_variable, "").strip()):
            raise InputError(
                f'The model "{self.name}" is served at the address in {self._url_variable}, which is not set. '
                "Set it to one such as http://127.0.0.1:8080/v1."
            )
        endpoint = Endpoint(url, self.name, self._key_variable)
        say(f'Sending texts to "{self.name}" at {url}.')
        return EmbeddingConnection(endpoint)
