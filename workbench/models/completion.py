"""Reading a chat completion: the reply, its counts of tokens, and why it is of no use, if so."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from workbench.models.calls import DETAIL_LENGTH, Failure
from workbench.models.task import Task
from workbench.models.tokens import fewest_tokens, was_cut, whole_count


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    #: A model's reasoning, as Ollama and as llama.cpp name it.
    reasoning: object = None
    reasoning_content: object = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _OutputTokens(BaseModel):
    reasoning_tokens: int | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**53)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**53)
    completion_tokens_details: _OutputTokens | None = None


class Completion(BaseModel):
    """The little that is read of a response. The library builds its own types without validating them."""

    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Tokens | None = None

    @property
    def tokens(self) -> _Tokens:
        return self.usage or _Tokens()

    @property
    def has_reasoning(self) -> bool:
        message, details = self.choices[0].message, self.tokens.completion_tokens_details
        return bool(message.reasoning or message.reasoning_content or (details and details.reasoning_tokens))

    def outcome(self, task: Task[Any], data: bytes, limit: int) -> dict[str, Any]:
        """The fields of the call's record. `limit` is the number of tokens that the server was allowed to write."""
        message = self.choices[0].message
        failure, detail = self._fault(task, task.sent(data), limit) or (None, "")
        return {
            "output": message.content or message.refusal or "",
            "failure": failure,
            "detail": detail,
            "served_by": self.model or "",
            "input_tokens": whole_count(task.sent(data), self.tokens.prompt_tokens),
            "output_tokens": self.tokens.completion_tokens,
        }

    def _fault(self, task: Task[Any], sent: bytes, limit: int) -> tuple[Failure, str] | None:
        choice, counted = self.choices[0], self.tokens.prompt_tokens
        if was_cut(sent, counted):
            return "prompt cut", (
                f"the server read only {counted:,} tokens of a prompt of {len(sent):,} bytes. Give it a context of "
                f"{2 * fewest_tokens(sent) + limit:,} tokens or more (in Ollama, OLLAMA_CONTEXT_LENGTH), and run again."
            )
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return "refused", "the model or its filter declined."
        if choice.finish_reason == "length":
            what = "the reasoning and the reply" if self.has_reasoning else "the reply"
            return "cut off", f"{what} reached the limit of {limit:,} tokens, or the model's context."
        if not (choice.message.content or "").strip():
            return "empty", "the reply has no text."
        try:
            task.reply.model_validate_json(choice.message.content or "", strict=True)
        except ValidationError as error:
            first = error.errors()[0]
            return "malformed", f"{'.'.join(map(str, first['loc'])) or 'the reply'}: {first['msg']}."[:DETAIL_LENGTH]
        return None
