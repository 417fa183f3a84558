"""Which names stand for a credential, and for what kind: DB_PASSWORD and apiKey do, but not sort_key or token_url."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from memscope_store.base.patterns import lazy


class Kind(Enum):
    # Chosen by a person, so it may be any word or words.
    PASSWORD = auto()
    # Twelve words or more, which restore a wallet.
    SEED = auto()
    # Digits, or short groups of characters.
    CODE = auto()
    # Issued by a service.
    TOKEN = auto()
    # The name only hints, so the value itself must look generated.
    HINT = auto()


class Name(NamedTuple):
    kind: Kind
    # The keyword, in lower case.
    word: str
    # The whole identifier that holds it.
    start: int
    end: int
    # The word before the keyword, in lower case.
    qualifier: str


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FOREIGN = (
    *("kennwort", "contraseña", "contrasena", "senha", "mot de passe", "wachtwoord", "lösenord", "hasło", "salasana"),
    *("adgangskode", "heslo", "şifre", "parola", "пароль", "Пароль", "密码", "密碼", "パスワード", "비밀번호"),
    *("mật khẩu", "kata sandi", "clave"),
)
# After these a plain word is most often meant as it stands: "the secret is patience", "Pass: all green".
LOOSE_NAMES = ("secret", "pass", "passwords", "clave")
KEYWORDS = (
    *("pass", "pw", "p/w", "psk", "secret", "token", "key", "cred", "auth", "pin", "otp", "cvv", "cvc", "code", "sig"),
    *("mnemonic", "phrase", "seed", "sessionid", "sessid", "combination", "pasw", "psw", "pssw", *_FOREIGN),
)
_NAME = lazy(
    rf"""(?P<word>(?i:
        pass(?:[\ _-]?(?:word|phrase|code)s?|wort|ord|owrd|w[or]{{0,2}}d|wor)? | pasw[or]{{0,2}}d
      | pss?w(?:o?r?d)? | pwd? | p/w | psk | secrets? | tokens? | keys? | cred(?:ential)?s?
      | auth | pin(?:[\ _-]?(?:code|number))? | otp | cv[vc]2? | codes? | sig(?:nature)? | mnemonic | phrase
      | seed(?:\ words)? | sess(?:ion)?id | combination | {"|".join(map(re.escape, _FOREIGN))}
    ))(?![a-z])(?P<suffix>(?:[_-][A-Za-z0-9]{{1,20}}+|[A-Z][a-z]{{1,20}}+|\d{{1,4}}+){{0,3}}+)(?![A-Za-z_])
    (?!\.\w|\[|\)[:.\n]|\((?![\w\ ]{{1,30}}\):|\\*["']))""",
    re.VERBOSE,
)
# These two read backwards.
_IDENTIFIER = lazy(r"[A-Za-z0-9_.-]*+")
_QUALIFIER = lazy(r"[ _.-]?([a-z]++[A-Z]?|[A-Z0-9]++)?")
_LOOK_BACK = 48

_VARIANTS = lazy(
    r"(?:[_-]?(?:prod(?:uction)?|stag(?:e|ing)|dev|test|qa|live|local|old|new|value|plain|text|base(?:64)?|b64|admin"
    r"|root|confirm(?:ation)?|primary|secondary|backup|data|str(?:ing)?|v?\d+))+",
    re.IGNORECASE,
)
# What follows the keyword in the name of something that is only about a credential.
ABOUT = lazy(
    r"(?:id|name|file|path|dir|url|uri|endpoint|hash|digest|sha\d*|fingerprint|arn|ref|type|version|prefix|alias"
    r"|pair|uuid|address|chars|alg\w*|checksum|thumbprint|challenge|pattern|format|commit|model|user|host|branch|build)s?$",
    re.IGNORECASE,
)
# The same, as the next word of a sentence.
ABOUT_IT = lazy(
    r" (?:hash|manager|polic|file|length|rotation|rule|requirement|page|form|name|id\b|type|ticket"
    r"|store|prompt|flow|limit|count|usage|endpoint|prefix|fingerprint|pair|expir|auth|log|bug|fix|issue|test|check)"
)
_SECRET_KEYS = _set(
    "api access secret private priv auth signing sign license licence encryption encrypt decryption master account app"
    " application client consumer subscription service session shared admin webhook deploy activation product recovery"
    " hmac aes jwt fernet crypto unseal preshared developer integration write role"
)
_OTHER_KEYS = _set(
    "public pub publishable primary foreign partition sort range hash cache idempotency object row dedupe dedup unique"
    " routing lookup index shard map issue project host site gpg pgp ssh kms translation lock group message file s3"
    " storage redis query composite surrogate dict websocket recv"
)
_OTHER_TOKENS = _set(
    "lock creation starting "
    "design page next continuation pagination cursor sync cancel cancellation idempotency max min eos bos pad unk sep"
    " cls mask stop start end special color colour theme spacing lexer resume progress change input output total key"
)
_CODES = _set(
    "recovery backup verification security access door gate alarm unlock lock safe entry otp totp mfa 2fa fa time"
    " authenticator login garage keypad lockbox factor auth sms building vault"
)
_PHRASES = _set("recovery secret backup wallet")
_OTHER_PASSES = _set(
    "first second third next last single one two multi render shadow compiler boarding bus season day ski battle tests"
    " checks must should will to we you they can and or not then all always by"
)
_ENDS_OTHER_WORDS = _set("pass key keys auth pin otp cred creds sig code codes seed clave")
# These may be run together with one of those, as in "apikey", though "by" and "mon" may not.
_GLUED = _SECRET_KEYS | _set(
    "db ssh require store key user admin root smtp mail ftp my sql mysql master proxy redis wifi php j"
)


def name_at(text: str, at: int) -> Name | None:
    if not (found := _NAME().match(text, at)):
        return None
    before = text[max(0, at - _LOOK_BACK) : at][::-1]
    last = _QUALIFIER().match(before)
    is_inside_word = before[:1].isalpha() and before[0].isupper() == text[at].isupper()
    if not (meaning := _meaning(found["word"], found["suffix"], (last and last[1]) or "", is_inside_word)):
        return None
    kind, word, qualifier = meaning
    identifier = _IDENTIFIER().match(before)
    return Name(kind, word, at - (identifier.end() if identifier else 0), found.end(), qualifier)


# Code uses the same few names again and again.
@lru_cache(maxsize=4096)
def _meaning(written: str, suffix: str, backwards: str, is_inside_word: bool) -> tuple[Kind, str, str] | None:
    """The kind, the keyword and its qualifier."""
    word, qualifier = written.lower(), backwards[::-1].lower()
    if (kind := _kind(word, qualifier)) is None:
        return None
    is_glued = qualifier in _GLUED or (word == "pass" and qualifier.endswith(("store", "key")))
    if is_inside_word and (word in _ENDS_OTHER_WORDS or written in ("pW", "p/w")) and not is_glued:
        return None
    if suffix and not _VARIANTS().fullmatch(suffix):
        if ABOUT().search(suffix) or kind in (Kind.HINT, Kind.CODE):
            return None
        kind = Kind.HINT
    return kind, word, qualifier


def _kind(word: str, qualifier: str) -> Kind | None:
    match word:
        case "key" if qualifier in ("wifi", "fi", "wpa", "wep", "wlan"):
            return Kind.PASSWORD
        case "key" | "keys":
            return Kind.TOKEN if qualifier in _SECRET_KEYS else None if qualifier in _OTHER_KEYS else Kind.HINT
        case "token" | "tokens":
            return None if qualifier in _OTHER_TOKENS else Kind.TOKEN
        case "code" | "codes" | "combination":
            return Kind.CODE if qualifier in _CODES else None
        case "mnemonic" | "seed" | "seed words":
            return Kind.SEED
        case "phrase":
            return Kind.SEED if qualifier in ("seed", "mnemonic") else Kind.PASSWORD if qualifier in _PHRASES else None
        case "pass":
            return None if qualifier in _OTHER_PASSES else Kind.PASSWORD
        case "secrets" | "auth" | "cred" | "creds" | "credential" | "credentials":
            return Kind.TOKEN
        case "sig" | "signature":
            return Kind.HINT if qualifier in ("", "amz", "goog") else None
        case "sessid" | "sessionid":
            return Kind.HINT if qualifier in ("php", "j") else None
    return Kind.CODE if word.startswith(("pin", "otp", "cv")) else Kind.PASSWORD
