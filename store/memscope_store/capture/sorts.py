"""The sort of thing that a value is. Two values can be rivals only if they are of one sort."""

import re

from memscope_store.capture.lexicon import classes, concept, forms

NAME, WORD, QUALITY = "name", "word", "quality"
MEASURES = frozenset(("number", "money", "time", "day", "date", "duration", "size", "share", "version"))
WHENS = frozenset(("time", "day", "date"))
CONTACTS = frozenset(("email", "link", "path"))

# Sets whose members exclude each other.
STATES = classes("""
progress: running paused blocked finished done complete completed pending failing passing failed passed broken fixed
 stuck healthy degraded stalled resolved progress underway started merged ready queued idle ongoing frozen unblocked
switch: enabled disabled on off true false active inactive open closed locked unlocked online offline
visibility: public private internal
need: optional required mandatory
colour: red green blue yellow orange purple black white grey gray pink brown teal navy silver amber beige cream
 blonde auburn copper ginger brunette gold violet maroon turquoise sage magnolia
diet: vegetarian vegan pescatarian omnivore keto
marital: single married engaged divorced widowed
presence: remote hybrid onsite on-site remotely in-person
hours: full-time part-time freelance retired unemployed self-employed
shade: dark light
level: debug info warn warning verbose trace
units: metric imperial celsius fahrenheit
indent: tabs spaces
length: short long brief concise detailed terse
tone: formal casual informal
frequency: hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly annually annual
seat: aisle window
stage: alpha beta
""")
# Well-known products by their job, so that "we switched to pnpm" finds the fact about npm.
PRODUCTS = classes("""
database: postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cassandra cockroachdb oracle firestore
cache: redis memcached valkey
queue: kafka rabbitmq sqs nats pulsar
ci: jenkins buildkite circleci travis teamcity woodpecker
packages: npm pnpm yarn bun pip poetry uv pipenv conda
ide: vim neovim emacs vscode helix zed sublime intellij pycharm
cloud: aws gcp azure hetzner heroku digitalocean vercel netlify linode scaleway
language: python java kotlin rust golang typescript javascript ruby php scala elixir
ui: react vue svelte angular preact
web: django flask fastapi rails laravel
bundler: webpack vite rollup esbuild parcel
tests: jest vitest mocha pytest unittest
linter: eslint pylint flake8 ruff biome
forge: github gitlab bitbucket gitea
tickets: jira trello asana clickup
chat: slack discord mattermost zulip
browser: chrome firefox safari
system: macos linux ubuntu debian fedora nixos
shell: bash zsh
proxy: nginx caddy traefik haproxy
infrastructure: terraform pulumi opentofu cloudformation
phone: iphone android pixel
music: spotify tidal deezer
""")
# Common nouns of one kind. Two of a kind may both hold, so only words of change make them rivals.
KINDS = classes("""
occupation: nurse teacher doctor paramedic engineer developer programmer designer analyst lawyer solicitor accountant
 chef cook barista waiter waitress pilot driver plumber electrician carpenter mechanic architect scientist researcher
 consultant journalist writer editor librarian pharmacist dentist therapist student professor lecturer cashier midwife
 firefighter freelancer contractor recruiter translator
transport: bus tram train bike bicycle subway metro tube ferry scooter
""")
# One person or project often has several of these at once.
USED_TOGETHER = forms("language system chat browser colour length progress occupation transport")
UNITS = classes("""
duration: ms s sec secs second millisecond min mins minute h hr hrs hour d day week month year yr night fortnight
size: kb mb gb tb kib mib gib byte
money: dollar euro pound usd eur gbp buck quid grand cent
share: percent % pct
time: am pm a.m. p.m. o'clock
""")
_DAYS = forms(
    "monday tuesday wednesday thursday friday saturday sunday weekday weekend tues thurs weds fri mornings evenings "
    "afternoons nights"
)
_MONTHS = forms(
    "january february march april may june july august september october november december jan feb apr aug sept sep "
    "oct nov dec spring summer autumn winter"
)
_NUMBER_WORDS = forms(
    "zero two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty ninety "
    "hundred thousand million once twice half dozen"
)
ORDINALS = forms("first second third fourth fifth sixth seventh eighth ninth tenth")
_SHAPES = [
    (sort, re.compile(pattern))
    for sort, pattern in {
        "money": r"[$€£¥₹]\d.*|\d[\d.,]*k?[$€£]",
        "time": r"\d\d?:\d\d(?::\d\d)?(?:[ap]m)?|\d\d?(?:\.\d\d)?[ap]m|noon|midnight|midday",
        "date": r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d+)?|q[1-4]",
        "share": r"[\d.]+%",
        "duration": r"[\d.]+-?(?:ms|s|secs?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|years?)",
        "size": r"[\d.]+[kmgt]i?b",
        "version": r"v\d[\w.]*|\d+\.\d+\.[\dx][\w.-]*",
        "number": r"[-+#~]?\d[\d.,/-]*[a-z°/]{0,6}",
        "email": r"[^@]+@[^@]+\.\w+",
        "link": r"\w+://.+|[\w.-]+\.(?:com|org|net|io|dev|app|example|internal|local)(?:[/:].*)?",
        "path": r"[~.]?/.+",
    }.items()
]


STATE_TERMS = frozenset(map(concept, STATES))
_FAMILIES = {form: name for word, name in (KINDS | STATES | PRODUCTS).items() for form in (word, concept(word))}


def sort_of(word: str, capital: bool) -> str | None:
    """The sort that a word shows by itself, names aside."""
    if word in _DAYS or word.removesuffix("s") in _DAYS:
        return "day"
    if word in _MONTHS and (capital or word != "may"):
        return "date"
    if word in _NUMBER_WORDS:
        return "number"
    if (word.isalpha() and word not in ("noon", "midnight", "midday")) or len(word) > 200:
        return None
    return next((sort for sort, shape in _SHAPES if shape.fullmatch(word)), None)


def family(term: str) -> str | None:
    return _FAMILIES.get(term)
