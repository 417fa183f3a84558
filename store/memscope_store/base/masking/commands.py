"""Programs and statements that take a credential without naming it. Long options such as --password are settings."""

import re

from memscope_store.base.masking.judging import Place, is_secret, secret_at
from memscope_store.base.masking.names import Kind
from memscope_store.base.masking.values import Finder, Span, Value, value_at
from memscope_store.base.patterns import lazy

# Further words of the same command, which may go on after a backslash.
_WORDS = r"(?:[^\n|;&]|(?<=\\)\n|[|;&](?=\S)){0,300}?"
_USER = r"""(?P<user>\\{0,15}["']?[^\s:%"']{0,100}[:%])"""
_SQL_USER = r"[^\s;]{1,100}\s{1,20}"
_CHOSEN = r"""\\*["'](?=[^\s"']{0,40}\d)(?=[^\s"']{0,40}(?-i:[A-Z][a-z]|[!#$&]))[\w!@#$%&*^+?-]{8,64}\\*["']"""

# The keywords, and what stands from each up to the credential. With a `user`, both may be between one pair of quotes.
_FORMS = (
    # After `-p` and a space comes the database, unless it plainly is none.
    ("mysql|mariadb", rf"[\w-]{{0,20}}+(?= ){_WORDS} (?-i:-p(?:(?=\S)| (?=\S{{0,40}}[A-Z!@#]\S{{0,40}}\d)))"),
    ("useradd|usermod", rf"{_WORDS} -p "),
    ("snmpwalk|snmpget", rf"{_WORDS} (?-i:-[cAX]) (?!public)"),
    ("lftp ", r"-u [\w.@-]{1,60},"),
    ("net use ", rf"{_WORDS} /user:\S{{1,60}} (?![/*])"),
    ("wifi:", r"(?:[A-Z]:[^;\n]{0,60};){1,3}P:(?=[^;]{4,63};)"),
    ("7z |7za |unrar ", rf"{_WORDS}-p(?=\S)"),
    ("sshpass", r" -p ?"),
    ("docker login|podman login|registry login|az login|acr login|oc login|cf login|skopeo login", rf"{_WORDS} -p[ =]"),
    ("mongo|cqlsh|cypher-shell|twine |xfreerdp", rf"\w{{0,20}}+(?= ){_WORDS} (?:-p |/p:)(?!\d+(?::\d+)?\b)"),
    ("sqlcmd|bcp |mosquitto_|ipmitool|zip ", rf"{_WORDS}(?<= )(?-i:-P) ?"),
    ("redis-cli|valkey-cli", rf"{_WORDS} (?:-a|auth) "),
    ("ldapsearch|ldapadd|ldapmodify|ldapwhoami|add-generic-password", rf"{_WORDS} (?-i:-w) "),
    ("curl", rf"(?= ){_WORDS} (?:-[a-z]{{0,4}}u ?|--(?:proxy-)?user[ =]){_USER}"),
    ("http |https ", rf"{_WORDS}(?<= )(?:-a|--auth)[ =]{_USER}"),
    ("smbclient|rpcclient", rf"{_WORDS} -U ?{_USER}"),
    ("sqlplus", r" (?:-\w+ ){0,3}\w{1,60}/(?=[^\s@]+@?)"),
    ("htpasswd", r" -\w{0,4}b\w{0,4} (?:-\w+ ){0,3}(?:\S{0,200}[./]\S{0,100} )?[\w.@-]{1,60} "),
    ("openssl", rf"{_WORDS}(?: -pass(?:in|out|word)? pass:| -k | passwd (?:-\w+ ){{0,2}}(?!-))"),
    ("ssh-keygen", rf"{_WORDS} (?-i:-[NP]) "),
    ("wpa_passphrase|rabbitmqctl add_user|rabbitmqctl change_password", r""" (?:"[^"\n]{1,60}"|\S{1,60}) """),
    ("net user", r" [\w.-]{1,60} (?![/*])(?=\S+(?: /|$|\n))"),
    ("vault login", r" (?![-\w]*=|-)"),
    ("convertto-securestring", r""" (?:-(?:String|AsPlainText|Force) ){0,3}(?=\\{0,15}["'])"""),
    ("secret set ", rf"{_WORDS} (?:--body|-b|--value)[ =]"),
    ("--secret-string", r"[ =](?!\\{0,15}['\"]?\{)"),
    ("identified ", r"(?-i:(?:WITH \w{1,40} )?BY (?:PASSWORD )?)(?=\\{0,15}['\"])"),
    ("create user|alter user|grant all", rf"{_WORDS} identified (?:with \w{{1,40}} )?by (?!password)"),
    (
        "create user|alter user|create role|alter role",
        rf" {_SQL_USER}(?:\w{{1,20}}\s{{1,20}}){{0,6}}?password (?=\\{{0,15}}['\"])",
    ),
    ("set password", r"(?: for \S{1,100})? ?= ?(?:password\()?(?=\\{0,15}['\"])"),
    ("echo ", rf"(?:-n )?(?={_WORDS}\| ?(?:sudo )?chpasswd){_USER}"),
    ("echo ", rf"(?:-n )?(?=[^\n|]{{1,200}}\| ?(?:(?-i:sudo -S)|{_WORDS}(?:--password-stdin|passwd --stdin)))"),
    (
        "auth=(|auth = (|basicauth(|.login(|.auth(|networkcredential(",
        r"""\\{0,15}["'][^\s"']{1,100}["'], ?(?=\\{0,15}["'])""",
    ),
    # The last such argument, since a host and an account come first.
    (
        "connect(|connection(|login(|signin(|sign(|authenticate(|credential(|credentials(|mysqli(|pdo(|wifi.begin(",
        rf"(?![^\n()]{{0,200}}\*{{4}})[^\n()]{{1,200}}, ?(?={_CHOSEN})",
    ),
)
_BEFORE_A_HOST = ("sqlplus",)


def _finder(keyword: str, form: str) -> Finder:
    pattern = lazy(form, re.IGNORECASE)

    def find(text: str, at: int) -> list[Span]:
        if not (found := pattern().match(text, at + len(keyword))):
            return []
        if "user" in found.re.groupindex:
            return _after_user(text, found)
        spans = secret_at(text, found.end(), Kind.PASSWORD, Place.GIVEN)
        if spans and keyword in _BEFORE_A_HOST and (host := text.rfind("@", *spans[0])) > 0:
            return [(spans[0][0], host)]
        return spans

    return find


def _after_user(text: str, found: re.Match[str]) -> list[Span]:
    start = found.end()
    if not (both := value_at(text, found.start("user"))):
        return []
    if both.end <= start:
        # A key in the user's place, and no password.
        return (
            [(both.start, start - 1)]
            if is_secret(both._replace(text=both.text.rstrip(":")), Kind.HINT, Place.GIVEN)
            else []
        )
    if not both.quoted:
        return secret_at(text, start, Kind.PASSWORD, Place.GIVEN)
    password = Value(start, both.end, both.text[start - both.start :], quoted=True)
    return [(start, both.end)] if is_secret(password, Kind.PASSWORD, Place.GIVEN) else []


FINDERS = tuple((keyword, _finder(keyword, form)) for keywords, form in _FORMS for keyword in keywords.split("|"))
