"""A policy from a preset, a TOML file, KEY=VALUE settings or the log, and back."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, asdict, fields, is_dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError, excerpt, one_of
from memscope_store.base.text_files import read_text
from memscope_store.model.turns import fold
from memscope_store.policy.values import Policy

PRESETS: dict[str, dict[str, Any]] = {
    "metabolism": {},
    "warehouse": {"supersession.enabled": False, "fading.enabled": False},
    "unguarded": {"supersession.snapshot_guard": False, "supersession.rejections_compete": True},
    "overcautious": {"supersession.protect_after_days": 14},
}

PolicyLike = Policy | str | os.PathLike[str] | Mapping[str, Any]
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_LARGEST = 1_000_000


def load_policy(policy: PolicyLike | None = None, settings: Iterable[str] = (), base: Policy | None = None) -> Policy:
    """`settings` change `policy`, or `base` when no policy is named."""
    chosen = (base or Policy()) if policy is None else _named(policy)
    values = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {excerpt(setting)}")
        values[key.strip()] = value.strip()
    return changed(chosen, values)


def changed(policy: Policy, values: Mapping[str, Any]) -> Policy:
    for path, value in _leaves(values):
        by_pattern = len(path) > 3 and [part.lower() for part in path[:2]] == ["reading", "slots"]
        policy = _set_for_slots(policy, path, value) if by_pattern else _set(policy, path, value, "")
    for own in [(), *(own for _, own in policy.slots)]:
        replace(policy.reading, **dict(own)).check()
    return policy


def as_data(policy: Policy) -> dict[str, Any]:
    """In the shape of a policy file."""
    data = asdict(policy)
    # Left out while it is off, so that the policy is logged as releases without the key log and read it.
    if not policy.recall.meaning:
        del data["recall"]
    if slots := data.pop("slots"):
        data["reading"]["slots"] = {pattern: dict(own) for pattern, own in slots}
    return data


def settings_of(policy: Policy) -> dict[str, Any]:
    return {".".join(path): value for path, value in _leaves(as_data(policy))}


def policy_name(policy: Policy) -> str:
    return next((name for name in PRESETS if _named(name) == policy), "custom")


@lru_cache(maxsize=64)
def recorded_policy(evidence: str) -> Policy:
    return changed(Policy(), json.loads(evidence)["policy"])


def _named(policy: PolicyLike) -> Policy:
    if isinstance(policy, Policy):
        return policy
    if isinstance(policy, Mapping):
        values = dict(policy)
        preset = values.pop("preset", "metabolism")
        if not isinstance(preset, str) or preset not in PRESETS:
            raise one_of("preset", preset, list(PRESETS))
        return changed(changed(Policy(), PRESETS[preset]), values)
    if policy in PRESETS:
        return _named({"preset": policy})
    if not Path(policy).is_file():
        raise InputError(f"policy {str(policy)!r} is neither a TOML file nor a preset: {', '.join(PRESETS)}")
    import tomllib

    try:
        return _named(tomllib.loads(read_text(Path(policy))))
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{policy}: {error}") from None


def _leaves(values: Mapping[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in values.items():
        path = (*above, *key.split("."))
        if isinstance(value, Mapping):
            yield from _leaves(value, path)
        else:
            yield path, value


def _set_for_slots(policy: Policy, path: tuple[str, ...], value: Any) -> Policy:
    pattern, name = fold(".".join(path[2:-1]).strip("\"'")), _field_name(path[-1])
    tuning = _set(policy.reading, path[-1:], value, f"reading.slots.{pattern}.")
    slots = dict(policy.slots)
    slots[pattern] = tuple({**dict(slots.get(pattern, ())), name: getattr(tuning, name)}.items())
    return replace(policy, slots=tuple(slots.items()))


def _field_name(key: str) -> str:
    return key.lower().replace("-", "_")


def _set(section: Any, path: tuple[str, ...], value: Any, above: str) -> Any:
    known = {field.name: field for field in fields(section) if field.name != "slots"}
    name, rest = _field_name(path[0]), path[1:]
    inner = getattr(section, name) if name in known else None
    if inner is None or bool(rest) != is_dataclass(inner):
        valid = [above + ".".join(leaf) for leaf, _ in _leaves(asdict(section)) if leaf != ("slots",)]
        raise one_of("policy key", above + ".".join(path), valid)
    if rest:
        return replace(section, **{name: _set(inner, rest, value, f"{above}{name}.")})
    return replace(section, **{name: _typed(known[name], above + name, value)})


def _typed(field: Field[Any], key: str, value: Any) -> Any:
    if field.type is bool:
        if (switch := _SWITCHES.get(str(value).lower())) is None:
            raise one_of(key, value, ["true", "false"])
        return switch
    if field.type is str:
        if (choice := str(value).lower()) not in field.metadata["choices"]:
            raise one_of(key, value, field.metadata["choices"])
        return choice
    least, most = field.metadata.get("least", 0), field.metadata.get("most", _LARGEST)
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not least <= number <= most or (field.type is int and not number.is_integer()):
        sort = "a whole number" if field.type is int else "a number"
        raise InputError(f"{key} takes {sort} from {least} to {most}, not {excerpt(value)}", key)
    return int(number) if field.type is int else number
