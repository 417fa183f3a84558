"""One question to a model server, and its answer as JSON. The only module that imports the openai SDK."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import openai

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.base.private import hide_private
from memscope_store.client.address import EXAMPLE_URL, KEY_VARIABLE, is_on_this_machine
from memscope_store.client.prompts import GREETING, Task
from memscope_store.model.extraction import ExtractorError
from memscope_store.model.phrases import short

_CONNECT_SECONDS = 10.0
# Tried in turn. A model that thinks can spend its whole limit on that, and some servers refuse any of these.
_TUNINGS: tuple[Mapping[str, Any], ...] = (
    {"temperature": 0, "max_tokens": 4096, "reasoning_effort": "none"},
    {"temperature": 0, "max_tokens": 4096},
    {},
)
# The SDK needs some key, and would otherwise take $OPENAI_API_KEY.
_NO_KEY = "none"


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would carry what the OPENAI_* variables hold, which is meant for another host."""
        return {"Accept": "application/json", "Content-Type": "application/json", **self.auth_headers}

    @property
    def auth_headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.api_key}"}


class Chat:
    def __init__(self, url: str, model: str, key: str, timeout: float, retries: int) -> None:
        self._url, self._model, self._key = url, model, key
        self._tuning = _TUNINGS[0]
        # Neither a redirect nor a proxy may take text that was meant for this machine somewhere else.
        transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_on_this_machine(url))
        self._client = _Client(
            base_url=url,
            api_key=key or _NO_KEY,
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=retries,
            http_client=transport,
        )

    def close(self) -> None:
        self._client.close()

    def check(self) -> None:
        """Ask something that holds none of the user's text, to learn whether the model can answer."""
        try:
            if not any(map(self._answers_with, _TUNINGS)):
                raise InputError(
                    f"{self._url}: the model {self._model!r} did not answer a test question with the JSON that was "
                    "asked for. It needs structured output, and must not spend its whole reply on thinking"
                )
        except openai.RateLimitError as error:
            raise InputError(f"{self._url}: {_cause(error)}") from None
        except openai.APIStatusError as error:
            raise InputError(self._refusal(error)) from None
        except openai.OpenAIError as error:
            raise InputError(f"{self._url}: {_cause(error)}. Is it running, and is the URL right?") from None
        except ExtractorError as error:
            raise InputError(f"{self._url}: {error}. A base URL looks like {EXAMPLE_URL}") from None

    def _answers_with(self, tuning: Mapping[str, Any]) -> bool:
        self._tuning = tuning
        try:
            return "ready" in (_json_object(self._send(GREETING, {})[0]) or {})
        except (openai.BadRequestError, openai.UnprocessableEntityError):
            if not tuning:
                raise
            return False

    def ask(self, task: Task, data: Mapping[str, Any]) -> tuple[Mapping[str, Any] | None, int]:
        """The answer, or None if it is no JSON object; and the tokens used."""
        try:
            content, tokens = self._send(task, data)
        except openai.OpenAIError as error:
            raise ExtractorError(_cause(error)) from None
        return _json_object(content), tokens

    def _send(self, task: Task, data: Mapping[str, Any]) -> tuple[Any, int]:
        response = self._client.chat.completions.with_raw_response.create(
            model=self._model,
            messages=[
                {"role": "system", "content": task.instructions},
                {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": task.name, "strict": True, "schema": task.schema},
            },
            **self._tuning,
        )
        try:
            body = json.loads(response.content)
            tokens = (body.get("usage") or {}).get("total_tokens")
            return body["choices"][0]["message"].get("content"), tokens if isinstance(tokens, int) else 0
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ExtractorError("the reply is not a chat completion") from None

    def _refusal(self, error: openai.APIStatusError) -> str:
        status = error.status_code
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            # Not in the server's words, which often quote part of the key.
            fault = "refused the key" if self._key else "needs a key"
            return f"{self._url} {fault} (HTTP {status}); set ${KEY_VARIABLE}"
        said = str(error.body.get("message", "") if isinstance(error.body, dict) else error.body or "")
        said = short(mask(hide_private(said.replace(self._key, "…") if self._key else said)), 200)
        return (
            f"{self._url} gave HTTP {status} for the model {self._model!r}{f' ({said})' * bool(said)}. "
            f"Check the model's name, and that the URL is a base URL such as {EXAMPLE_URL}"
        )


def _json_object(content: Any) -> Mapping[str, Any] | None:
    try:
        answer = json.loads(content)
        # JSON can spell half a surrogate pair, which could not be stored or printed.
        json.dumps(answer, ensure_ascii=False).encode()
    except (ValueError, TypeError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None


def _cause(error: openai.OpenAIError) -> str:
    """In our own words, because it goes in the log and a server's may quote the request."""
    if isinstance(error, openai.APITimeoutError):
        return "the server timed out"
    if isinstance(error, openai.RateLimitError):
        is_spent = "insufficient_quota" in (error.code, error.type)
        return "the key's quota is used up" if is_spent else "the server's rate limit was reached"
    if isinstance(error, openai.APIStatusError):
        return f"the server gave HTTP {error.status_code}"
    return "the server could not be reached"
