"""The ready extractor, for any OpenAI-compatible server."""

import os
import threading
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any, NamedTuple, Self, TypeVar

from memscope_store.base.errors import InputError
from memscope_store.client.address import KEY_VARIABLE, base_url, checked_key
from memscope_store.client.prompts import JUDGE_PAIR, MOST_CLAIMS, READ_TURN, Task
from memscope_store.model.extraction import Context, ExtractorError, Proposal, ShownTurn

_CLAIM_FIELDS = ("quote", "slot", "value", "kind", "lane", "replaces", "retract", "why")
_BAD_REPLY = "the reply is not the JSON that was asked for"

T = TypeVar("T")


class Verdict(NamedTuple):
    conflict: bool
    why: str


class ModelExtractor:
    """Reads talk with the model `model` at the base URL `url`. Threads may share one.

    Making one asks the server a test question, so a wrong URL, key or model raises InputError here.
    `key` defaults to $MEMSCOPE_MODEL_KEY. `timeout` is in seconds, for each try. With `give_up_after`, so many failed
    calls in a row raise InputError too.
    """

    def __init__(
        self,
        url: str,
        model: str,
        key: str | None = None,
        *,
        timeout: float = 120,
        retries: int = 2,
        give_up_after: int | None = None,
    ) -> None:
        self.url, self.name = base_url(url), model.strip()
        if not self.name or not self.name.isprintable():
            raise InputError("the model needs a name, in printable characters", "model")
        key = checked_key(os.environ.get(KEY_VARIABLE, "") if key is None else key)
        if not find_spec("openai"):
            raise InputError('a model needs the extra "model". In a clone of memscope: pip install ".[model]"')
        from memscope_store.client.chat import Chat

        # Totals since it was made. A call has failed if it gave no answer of the right shape.
        self.calls = self.failed = self.tokens = 0
        self._give_up_after, self._failed_in_a_row = give_up_after, 0
        self._counting = threading.Lock()
        self._chat = Chat(self.url, self.name, key, timeout, retries)
        try:
            self._chat.check()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._chat.close()

    def extract(self, context: Context) -> Proposal:
        data = {
            "facts": [fact._asdict() for fact in context.facts],
            "earlier": [_shown(turn) for turn in context.earlier],
            "turn": _shown(context.turn),
        }
        return Proposal(*self._ask(READ_TURN, data, _claims))

    def judge(self, older: Mapping[str, str], newer: Mapping[str, str]) -> Verdict:
        """Whether two memories cannot both be true."""
        return self._ask(JUDGE_PAIR, {"older": older, "newer": newer}, _verdict)[0]

    def _ask(self, task: Task, data: Mapping[str, Any], read: Callable[[Mapping[str, Any]], T]) -> tuple[T, int]:
        tokens, failed = 0, True
        try:
            answer, tokens = self._chat.ask(task, data)
            result, failed = read(answer or {}), False
            return result, tokens
        except ExtractorError as error:
            if self._give_up_after and self._failed_in_a_row + 1 >= self._give_up_after:
                raise InputError(
                    f"{self.name} gave no usable answer {self._give_up_after} times in a row: {error}. "
                    "Run this again when it can answer"
                ) from None
            raise
        finally:
            with self._counting:
                self._failed_in_a_row = self._failed_in_a_row + 1 if failed else 0
                self.calls += 1
                self.failed += failed
                self.tokens += tokens


def _shown(turn: ShownTurn) -> dict[str, str]:
    date = f"{turn.at:%Y-%m-%d}" if turn.at else None
    fields = {"role": turn.role, "speaker": turn.speaker, "date": date, "text": turn.text}
    return {name: value for name, value in fields.items() if value is not None}


def _claims(answer: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Not every server holds a model to the schema. The store checks what each field says."""
    claims = answer.get("claims")
    if not isinstance(claims, list) or not all(map(_has_quote, claims)):
        raise ExtractorError(_BAD_REPLY)
    return [
        {name: claim[name] for name in _CLAIM_FIELDS if claim.get(name) not in (None, "")}
        for claim in claims[:MOST_CLAIMS]
    ]


def _has_quote(claim: object) -> bool:
    """Without one, the whole turn would pass for the claim's receipt."""
    return isinstance(claim, dict) and isinstance(claim.get("quote"), str) and bool(claim["quote"].strip())


def _verdict(answer: Mapping[str, Any]) -> Verdict:
    conflict, why = answer.get("conflict"), answer.get("why")
    if not isinstance(conflict, bool) or not isinstance(why, str):
        raise ExtractorError(_BAD_REPLY)
    return Verdict(conflict, why)
