"""What stands where a credential would go, and is none: a placeholder, a reference, code, or the name of a thing."""

import re

from memscope_store.base.masking.vocabulary import NAMING, STOCK, is_marking
from memscope_store.base.patterns import lazy

PARTS = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")

_LEFT_OUT = lazy(r"\*{3}|\.\.\.|…|[xX]{5}|(?<![A-Za-z0-9])[xX]{3,4}(?![A-Za-z0-9])|•|●|^(.)\1*$|^\W+$")
_REFERENCE = lazy(
    r"""
    # A variable, a template or a command's output.
    \$[{(] | [#%]?\{\{ | \{% | <% | [#%]\{ | %\(\w+\)[sr] | (?:%s\W?)+$ | \\+\$[{(A-Z] | (?:cat|echo|op\ read)\ \S
  | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d|env:\w+)(?:$|[/:\[.]|->)
  | .*\$\{\w+\} | .*\{[a-z_][a-z_.]{3,}\} | .*\$\([a-z]\w+\s
    # Code between two quotes, a call with a named argument, an attribute, or a variable with its options.
  | [})\]]+\.[a-z]\w+\( | [a-z_][a-z_.]+\([a-z]\w+= | \[[a-z]+=\w+\]$ | [A-Z][A-Z0-9_]+,[a-z]+=[A-Z][A-Z0-9_]+$
    # A vendor's prefix with nothing after it.
  | (?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|npm)_$
    # A blank to fill in.
  | (?:<[^<>]*>|\{[\w.\[\]'"()!: -]*\}|\[[A-Za-z_\ -]*\]|%\w+%|%[srd]|__[A-Za-z_]+__|[:@*&][a-z_]+|\([a-z\ ]+\))$
  | [<\[({][A-Za-z_-]*$ | (?::[a-z]+)+:`
    # Where it is kept.
  | [a-z][a-z0-9+]*:// | (?:arn|urn|vault|env|file|ssm|secretsmanager|keychain):
  | @(?:Microsoft\.KeyVault|\w+@$) | !(?:Ref|Sub|GetAtt|vault|secret|env)\b
  | (?:~|\.\.?)/ | [A-Za-z]:\\ | /(?:(?:[a-z0-9_.-]{1,24}|[A-Z][a-z]+)/|[a-z]+$)(?![\w/]*[+=])
  | [a-z_.-]+(?:/[a-z_.-]+\d?)+(?:[/#]\w*)?$
    # A hash, a sealed value or a public key.
  | (?i:sha\d+|md5|pbkdf2\w*): | \$(?:2[abxy]|argon2\w*|[156y]|apr1|pbkdf2[\w-]*|scrypt)\$
  | (?:SCRAM-SHA-256|pbkdf2_\w+)\$ | \{S?SHA\w*\} | ENC[\[(] | ssh-(?:rsa|ed25519) | pk_(?:live|test)_ | phc_
  | (?:KEY)?-----
    # A regular expression, or a validator's rules.
  | (?:required|nullable|sometimes)\|
  | .*(?:\[\^?(?:a-z|A-Z|0-9|\\[wWdS])|a-zA-Z|\(\?[:iP])
  | \\K(?:$|[.\\\[(]) | \\?\(?(?:\.|\\[sSwWd])(?:[*+](?:$|[?$\\)(\[/|])|\{\d) | \[\^.{1,12}\][*+]
  | \(\w+(?:\|\w+)+\)\\[sSwWdb]
    # A package and its version, a setting that is a number, a script to run, or the first word of bold text.
  | @[a-z][\w-]*/[a-z][\w.-]*(?:@[\d^~][\w.-]*)?$ | [A-Z]+(?:_[A-Z]+)*_(?:TOKENS|LENGTH|TTL)=\d+$
  | (?:node\ -e|python3?\ -c|openssl\ rand)\ \S | \*\*[A-Za-z]+$
    # A route, as in agent:main:telegram:direct:5550001234.
  | (?:agent:[\w-]+|[a-z]+:[a-z]+:[a-z]+):[a-z]+(?::[\w@.+-]+)*$
    """,
    re.VERBOSE,
)
_NAME_OF_SOMETHING = lazy(
    r"""
    # An attribute, or a variable in capitals.
    (?:[A-Za-z_$]+(?:\d{1,2}(?![A-Za-z]))?(?:\??\.|->|::))+[A-Za-z_]+(?:(?<=_v)\d|64)?!?
  | _?[A-Z][A-Z0-9]{0,14}(?:_[A-Z]{1,15}\d{0,3}|_[A-Z]\d[A-Z]|_\d)+
    # One that says what it holds.
  | (?:\w+\.)+\w*(?i:password|secret|token|key|credential)[A-Za-z_]* | [a-z]\w{0,20}_(?:password|secret|token|key)
    # An address or a file.
  | [\w.+-]{2,}@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}
  | [\w./-]+\.(?:com|org|net|io|dev|local|internal)(?::\d+)?(?:/[\w/.-]*)?
  | [\w./-]+\.(?:json|ya?ml|toml|env|txt|md|pem|key|crt|p12|py|[jt]sx?|sh|kdbx|conf|ini|zip|pdf|csv|png)
    """,
    re.VERBOSE,
)
_CODE = lazy(
    r"""
    # A call, an index or a generic type, up to the first space in it.
    [&*!(\[{]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)*!?[(\[<]
    (?: $ | [a-z]{0,2}["'] | [\\\[{(*&$] | [A-Za-z_][\w.]*(?:$|[,=(\[<]) | [\w.:+-]*[)\]>]+(?:$|[.\[(,?|]) )
    # The start of another expression, or an option.
  | [(\[{]+(?:["'\\{]|[A-Za-z_.]+$) | [A-Za-z]+[?|]\w*$ | [!&@]+[a-z]+(?:[A-Z.][A-Za-z.]+|\{)(?:$|[{(\[])
  | [a-z_]+\)[.\[] | \*[a-z_]+\*$ | --?[a-z][a-z-]*(?:=|$)
    """,
    re.VERBOSE,
)
# These have digits, as a password does.
TERM = lazy(
    r"""
    (?: # Products, standards and ciphers.
        1password | auth0 | o?auth[12](?:\.\d)? | [2m]fa | fido2 | base\d\d(?:url)? | utf-?\d+\w* | latin-?1 | x\.?509
      | (?:hmac-?|scram-)?(?:sha|md|aes|rsa|[hrep]s|tls|ssl|wpa|pkcs|blake|chacha|argon|pbkdf|u?int|ipv|rfc|iso|saml
        |gpio)v?[-#]?\d+(?:[a-z]{1,2}|\.\d)?
      | ed25519 | k8s | s3 | ec2 | win32 | i18n | log4j | neo4j | python3 | sqlite3 | psycopg2 | boto3 | office365
        # Versions, tickets, regions, dates and amounts.
      | v\d+(?:\.\d+)* | \d+(?:\.\d+)+ | (?-i:[A-Z]{2,8}-\d{1,5}) | \#\d+ | [a-z]{2}-[a-z]+-\d
      | \d{4}-\d\d-\d\d(?:t[\d:.z+-]+)? | \d+[-/:]\d\d?(?:[-/:]\d+)?
      | \d+(?:\.\d+|m\d+)?[-+]?(?:[smhdkx%]|ms|am|pm|st|nd|rd|th|[kmg]b)
      | \d+[-+]?(?:char|character|digit|bit|byte|day|hour|min|minute|word|month|year|factor)s?
    )(?:[-/+](?:[a-z]+|sha-?\d+|\d{1,4}))*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORDED = lazy(r"[A-Za-z]+(?:[-_ .][A-Za-z]+)*")
_ASKS = lazy(r"(?i:your|insert|paste|replace|change[-_]?me)[-_]|.*[-_](?i:here)$|(?:[\w-]{1,12}[-_])?(?i:your)[-_A-Z]")


def is_stand_in(value: str, *, quoted: bool = True) -> bool:
    """Between quotes there is no code."""
    if is_placeholder(value) or _REFERENCE().match(value):
        return True
    if _NAME_OF_SOMETHING().fullmatch(value) or TERM().fullmatch(value):
        return True
    return not quoted and bool(_CODE().match(value))


def is_placeholder(value: str) -> bool:
    if value.lower() in STOCK or _LEFT_OUT().search(value) or _ASKS().match(value):
        return True
    if not _WORDED().fullmatch(value):
        return False
    words = [word.lower() for word in PARTS().findall(value)]
    names_itself = NAMING.issuperset(words) and value not in ("admin", "root")
    return names_itself or any(map(is_marking, words))
