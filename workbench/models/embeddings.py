"""Asking an OpenAI-compatible server for vectors."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

# `connection` imports openai, and names the extra where that is missing.
from workbench.models.connection import Connection, openai  # type: ignore[attr-defined]
from workbench.models.endpoint import Endpoint


class _Vector(BaseModel):
    #: Some servers leave it out, and keep the order.
    index: int = 0
    embedding: list[float] = Field(min_length=1)


class _Reply(BaseModel):
    data: list[_Vector]


class EmbeddingConnection(Connection):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._dimensions: set[int] = set()

    def vectors(self, texts: Sequence[str]) -> list[list[float]]:
        """One for each text, in order. Any failure that outlasts the retries is an `InputError`."""
        self._http.this_call.dropped = False
        create = self._api.embeddings.with_raw_response.create
        try:
            response = create(model=self._endpoint.model, input=list(texts), encoding_format="float")
            given = sorted(_Reply.model_validate_json(response.content).data, key=lambda vector: vector.index)
        except ValidationError:
            raise self.fatal("the response is not a list of embeddings. Check the address and the model") from None
        except openai.APITimeoutError:
            raise self.fatal(f"no reply came within {self._endpoint.timeout:g} seconds") from None
        except openai.APIConnectionError as error:
            raise self.fatal(
                f"the server cannot be reached ({error.__cause__}). Start it, or check the address"
            ) from None
        except openai.APIStatusError as error:
            rejection = self._rejection(error, "\n".join(texts).encode())
            cause = f"the server answered HTTP {rejection.status} ({rejection.message})"
            if rejection.failure == "rejected":
                cause += f". The longest text had {max(map(len, texts)):,} characters; a smaller `window` shortens it"
            raise self.fatal(rejection.fatal_cause(self._endpoint) or cause) from None
        self._dimensions |= {len(vector.embedding) for vector in given}
        if len(given) != len(texts) or len(self._dimensions) > 1:
            raise self.fatal(f"the server did not give one vector of the same length for each of {len(texts)} texts")
        return [vector.embedding for vector in given]
