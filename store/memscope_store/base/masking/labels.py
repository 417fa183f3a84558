"""The name under which a scope, session, speaker or turn is stored, when the name that was given holds a credential."""

from functools import lru_cache
from hashlib import blake2b, pbkdf2_hmac

from memscope_store.base.masking import find_secrets, mask

# No longer than a name may be, so that it can be given back.
_LONGEST = 1000
_TAG_BYTES = 8
_TAG_LENGTH = len(" ~") + 2 * _TAG_BYTES
# A shorter secret could be guessed and tried against its tag, so each try is made slow.
_UNGUESSABLE = 20
_ROUNDS = 100_000


@lru_cache(maxsize=4096)
def stored_label(name: str) -> str:
    """Starred, with a tag that keeps two such names apart. A name that is already so stays as it is."""
    if (masked := mask(name)) == name:
        return name
    given = name.encode(errors="replace")
    is_guessable = max(map(len, find_secrets(name)), default=0) < _UNGUESSABLE
    key = pbkdf2_hmac("sha256", given, b"memscope", _ROUNDS) if is_guessable else given
    tag = blake2b(key, digest_size=_TAG_BYTES).hexdigest()
    return f"{masked[: _LONGEST - _TAG_LENGTH]} ~{tag}"


def first_released_label(name: str) -> str:
    """What release 0.1 made of the owner of an outside store's memory."""
    return mask(name) + blake2b(ascii((name,)).encode(), digest_size=16).hexdigest()[:6]
