"""The trial file, as a person writes it."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from workbench.models.endpoint import KEY_VARIABLE, MAX_REPLY_TOKENS, MAX_SEED, MAX_TEMPERATURE
from workbench.store.records import Model

#: Each repeat is a call for every package, so a slip of the finger here is costly.
MAX_REPEATS = 50


class TrialModel(Model):
    """Only the name is frozen: where a model is served, and at what price, are no part of the design."""

    name: str = Field(min_length=1)
    endpoint: str | None = None
    key_variable: str = KEY_VARIABLE
    input_price: float | None = None
    output_price: float | None = None


class TrialFile(Model):
    model_config = ConfigDict(strict=True)

    #: It names a folder.
    name: str = Field(pattern=r"^[A-Za-z0-9][\w-]{0,63}$")
    hypothesis: str = Field(min_length=1)
    #: The id or the folder of the sealed run whose packages are given.
    run: str
    #: `arms`: one model reads each arm's package. `models`: several models or repeats read one identical package.
    design: Literal["arms", "models"] = "arms"
    #: By default all of the run's; for the design `models`, its last arm.
    arms: Annotated[list[str], Field(min_length=1)] | None = None
    questions: Annotated[list[str], Field(min_length=1)] | None = None
    models: list[TrialModel] = Field(min_length=1)
    #: The second repeat has the next seed, and so on.
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)
    #: `"none"` in the file leaves it unsent.
    temperature: float | None = Field(0.0, ge=0, le=MAX_TEMPERATURE)
    seed: int = Field(0, ge=0, le=MAX_SEED - MAX_REPEATS)
    max_tokens: int | None = Field(None, ge=1, le=MAX_REPLY_TOKENS)
    prompt: str | None = None

    @field_validator("temperature", mode="before")
    @classmethod
    def _may_be_unsent(cls, given: object) -> object:
        if isinstance(given, str) and given.lower() != "none":
            raise ValueError('give a number without quotes, or "none" to leave it unsent')
        return None if isinstance(given, str) else given

    @model_validator(mode="after")
    def _varies_one_thing(self) -> Self:
        names = [model.name for model in self.models]
        for key, values in {"models": names, "arms": self.arms or [], "questions": self.questions or []}.items():
            if len(set(values)) < len(values):
                raise ValueError(f"{key} names one of them twice")
        if self.design == "arms" and len(names) > 1:
            raise ValueError('the design "arms" gives every arm the same model. Name one, or set design = "models"')
        if self.design == "models" and len(self.arms or []) > 1:
            raise ValueError('the design "models" gives every model the same package. Name one arm')
        if self.design == "models" and len(names) * self.repeats < 2:
            raise ValueError('the design "models" needs two models, or repeats = 2 or more')
        return self
