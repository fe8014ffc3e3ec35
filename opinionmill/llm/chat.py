"""One chat model behind the `openai` client, which also waits out rate limits and passing faults."""

import os
from typing import Any, NamedTuple

from opinionmill.errors import InputError, UnavailableError
from opinionmill.llm.prompt import ANSWER_SCHEMA, Message
from opinionmill.text.printing import printable

_RETRIES = 6
_TIMEOUT_SECONDS = 300
_SCHEMA_FORMAT = {
    "type": "json_schema",
    "json_schema": {"name": "points", "strict": True, "schema": ANSWER_SCHEMA},
}
_BAD_REQUEST, _TOO_LARGE, _UNPROCESSABLE = 400, 413, 422


class Reply(NamedTuple):
    content: str
    cut_off: bool


class RefusedRequestError(Exception):
    """The server will not take this one conversation, though it may take others."""


class Chat:
    """The server and key are those of OPENAI_BASE_URL and OPENAI_API_KEY."""

    def __init__(self, model: str) -> None:
        try:
            import openai
        except ImportError as error:
            raise UnavailableError('--llm needs its extra: pip install ".[llm]"') from error
        key, url = (os.environ.get(name, "").strip() for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"))
        if not (key or url):
            raise InputError(
                "--llm needs a server. Set OPENAI_BASE_URL (for Ollama, http://localhost:11434/v1), "
                "and OPENAI_API_KEY where it asks for a key."
            )
        if url and not url.lower().startswith(("http://", "https://")):
            raise InputError("OPENAI_BASE_URL must start with http:// or https://.")
        if not (key.isascii() and key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that cannot be sent. Copy the key again.")
        self.model = model
        self._client = openai.OpenAI(
            api_key=key or "unused", base_url=url or None, max_retries=_RETRIES, timeout=_TIMEOUT_SECONDS
        )
        self._secrets = [secret for secret in (key, self._client.base_url.password) if secret]
        self.address = str(self._client.base_url.copy_with(userinfo=b"", query=None)).rstrip("/")
        self._dialect = 0  # the first of `_dialects` that the server has accepted

    def reply(self, messages: list[Message], most_tokens: int) -> Reply:
        """Raises RefusedRequestError for a fault of these messages, and UnavailableError for any other."""
        import openai

        cause = ""
        for dialect, options in list(enumerate(_dialects(most_tokens)))[self._dialect :]:
            try:
                response = self._client.chat.completions.create(
                    model=self.model,
                    messages=messages,  # type: ignore[arg-type]
                    **options,
                )
            except openai.APIStatusError as error:
                cause = self._without_secrets(error.message)
                if error.status_code not in (_BAD_REQUEST, _TOO_LARGE, _UNPROCESSABLE):
                    raise UnavailableError(f"{self.address} did not run {self.model}. {cause}") from None
            except (openai.OpenAIError, ValueError) as error:
                cause = self._without_secrets(str(error.__cause__ or error))
                raise UnavailableError(f"There is no usable answer from {self.address}: {cause}") from None
            else:
                self._dialect = dialect
                return self._first_choice(response)
        raise RefusedRequestError(cause)

    def _first_choice(self, response: Any) -> Reply:
        """The client does not validate what a server sends."""
        try:
            choice = response.choices[0]
            return Reply(str(choice.message.content or ""), choice.finish_reason == "length")
        except AttributeError, TypeError, LookupError:
            raise UnavailableError(
                f"{self.address} did not answer with a chat completion. Such an address usually ends in /v1."
            ) from None

    def _without_secrets(self, message: str) -> str:
        for secret in self._secrets:
            message = message.replace(secret, "***")
        return printable(message[:300])


def _dialects(most_tokens: int) -> list[dict[str, Any]]:
    """Request options in order of preference: for most servers, for reasoning models, with no schemas."""
    return [
        {"response_format": _SCHEMA_FORMAT, "max_tokens": most_tokens, "temperature": 0},
        {"response_format": _SCHEMA_FORMAT, "max_completion_tokens": most_tokens},
        {"max_tokens": most_tokens},
    ]
