"""Things of one kind. Only two of a kind can be rivals, and a question about the kind asks for any of them."""

from memscope_store.base.words import stem
from memscope_store.capture.english.lists import classes, forms

# The members of each exclude each other.
_STATES = """
progress: running paused blocked finished done complete completed pending failing passing healthy degraded stalled
 resolved progress underway merged queued idle ongoing frozen unblocked
switch: enabled disabled on off true false active inactive open closed locked unlocked online offline
visibility: public private internal
need: optional required mandatory
colour: red green blue yellow orange purple black white grey gray pink brown teal navy silver amber beige cream blonde
 auburn copper ginger brunette gold violet maroon turquoise sage magnolia
diet: vegetarian vegan pescatarian omnivore keto
marital: single married engaged divorced widowed
presence: remote hybrid onsite on-site remotely in-person
hours: full-time part-time freelance retired unemployed self-employed
theme: dark light
level: debug info warn warning trace
units: metric imperial celsius fahrenheit
indent: tabs spaces
length: short long brief concise detailed terse verbose thorough
tone: formal casual informal blunt gentle
frequency: hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly annually
seat: aisle window
stage: alpha beta
"""
_PRODUCTS = """
database: postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cassandra cockroachdb oracle firestore
 clickhouse duckdb planetscale supabase
warehouse: snowflake bigquery redshift databricks
cache: redis memcached valkey dragonfly
queue: kafka rabbitmq sqs nats pulsar activemq redpanda celery sidekiq
search: elasticsearch opensearch meilisearch typesense algolia solr
ci: jenkins buildkite circleci travis teamcity woodpecker
package: npm pnpm yarn bun pip poetry uv pipenv conda pdm
editor: vim neovim emacs vscode helix zed sublime intellij pycharm kakoune
cloud: aws gcp azure hetzner heroku digitalocean vercel netlify linode scaleway cloudflare
language: python java kotlin rust golang typescript javascript ruby php scala elixir
frontend: react vue svelte angular preact
framework: django flask fastapi rails laravel nestjs fastify
bundler: webpack vite rollup esbuild
test: jest vitest mocha pytest unittest cypress playwright selenium
linter: eslint pylint flake8 ruff biome
forge: github gitlab bitbucket gitea
ticket: jira trello asana clickup youtrack
chat: slack discord mattermost zulip
browser: chrome firefox safari
os: macos linux ubuntu debian fedora nixos alpine distroless
shell: bash zsh nushell
proxy: nginx caddy traefik haproxy
infrastructure: terraform pulumi opentofu cloudformation ansible
monitoring: datadog grafana prometheus splunk dynatrace
error: sentry rollbar bugsnag crashlytics
payment: stripe adyen braintree paypal mollie
mail: sendgrid postmark mailgun mailchimp
scheduler: airflow dagster prefect
orm: prisma drizzle sqlalchemy typeorm sequelize
auth: auth0 okta keycloak cognito
phone: iphone android
music: spotify tidal deezer
"""
_THINGS = """
occupation: nurse teacher doctor paramedic engineer developer programmer designer analyst lawyer solicitor accountant
 chef barista waiter waitress pilot driver plumber electrician carpenter mechanic architect scientist researcher
 consultant journalist writer librarian pharmacist dentist therapist student professor lecturer cashier midwife
 firefighter freelancer contractor recruiter translator
transport: bus tram train bike bicycle subway metro tube ferry scooter
tongue: english french german spanish italian portuguese dutch polish swedish japanese chinese mandarin korean arabic
"""
_PLACES = """
place: london leeds manchester bristol birmingham liverpool glasgow edinburgh cardiff belfast sheffield newcastle york
 brighton oxford cambridge nottingham leicester dublin cork galway paris lyon marseille toulouse bordeaux nantes berlin
 munich hamburg frankfurt cologne leipzig stuttgart vienna graz zurich zürich geneva basel bern amsterdam rotterdam
 utrecht brussels antwerp ghent madrid barcelona valencia seville bilbao malaga lisbon porto rome milan turin naples
 florence bologna athens oslo bergen stockholm gothenburg malmö copenhagen aarhus helsinki tallinn riga vilnius warsaw
 krakow kraków prague brno budapest bucharest sofia zagreb belgrade kyiv istanbul moscow cairo lagos nairobi accra
 johannesburg dubai mumbai delhi bangalore bengaluru pune chennai hyderabad karachi dhaka bangkok singapore jakarta
 manila hanoi seoul tokyo osaka kyoto beijing shanghai shenzhen taipei sydney melbourne brisbane perth adelaide auckland
 wellington toronto vancouver montreal ottawa calgary boston chicago seattle portland denver austin dallas houston miami
 atlanta philadelphia phoenix detroit minneapolis nashville brooklyn oakland francisco angeles diego nyc bogotá lima
 santiago paulo aires england scotland wales ireland france germany spain portugal italy netherlands belgium sweden
 norway denmark finland poland austria switzerland greece canada mexico brazil argentina australia zealand japan china
 india kenya nigeria california texas florida oregon colorado ohio
"""
STATES, PRODUCTS, PLACES = classes(_STATES), classes(_PRODUCTS), classes(_PLACES)
PRODUCT_KINDS, STATE_KINDS, A_PLACE = frozenset(PRODUCTS.values()), frozenset(STATES.values()), frozenset(["place"])
KINDS = classes(_THINGS) | STATES | PRODUCTS | PLACES
# One person or project often has several of these at once.
USED_TOGETHER = forms("language os chat browser colour length progress occupation transport place tongue test cloud")

# Naming another of these hints at a change, whatever the subject.
ONE_AT_A_TIME = (PRODUCT_KINDS - USED_TOGETHER) | forms("diet marital seat indent")

# Words of one concept name the same thing.
_CONCEPTS = classes("""
home: home reside apartment house residence
employer: employer job company firm employ workplace
manager: manager boss supervisor
owner: own owner lead maintain maintainer ownership
car: car vehicle
price: price cost charge fee
salary: salary earn wage income
weight: weight weigh
deadline: deadline due
database: database db datastore
postgres: postgres postgresql psql
mongodb: mongodb mongo
kubernetes: kubernetes k8s
javascript: javascript js
start: start begin
tracking: tracker tracking
keep: keep retain retention
doctor: doctor gp physician
phone: phone mobile cellphone
email: email e-mail mail inbox
repo: repo repository
production: production prod
development: development dev
config: config configuration
docs: docs documentation doc
mother: mother mum mom
father: father dad
partner: partner husband wife spouse
kid: kid child
favourite: favourite favorite fave preferred
colour: colour color
maximum: maximum max
minimum: minimum
memory: memory mem ram
licence: licence license
linter: linter lint
indent: indent indentation
auth: auth authentication authenticate login
app: app application
site: site website
holiday: holiday vacation
subscription: subscription subscribe membership
allergy: allergy allergic intolerant
infrastructure: infrastructure infra
limit: limit cap quota
need: need require
editor: editor ide
answer: answer reply response respond
invoice: invoice bill
dependency: dependency dep depend
environment: environment env
meeting: meeting meet
appointment: appointment appt
message: message msg
grocery: grocery supermarket
film: film movie
bike: bike bicycle cycle
photo: photo picture pic
medicine: medicine medication meds
expiry: expiry expire expiration ttl
approval: approval approve sign-off
expense: expense spending spend budget
""")
_CONCEPT_OF = {stem(word): stem(name) for word, name in _CONCEPTS.items()}
_KIND_OF = {stem(word): name for word, name in KINDS.items()}
_SAME: dict[str, set[str]] = {}
_MEMBERS: dict[str, set[str]] = {}
for _term, _name in _CONCEPT_OF.items():
    _SAME.setdefault(_name, {_name}).update([_term] * _term.isalnum())
for _term, _name in _KIND_OF.items():
    _MEMBERS.setdefault(_name, set()).update([_term] * _term.isalnum())


def concept(term: str) -> str:
    return _CONCEPT_OF.get(term, term)


def synonyms(term: str) -> set[str]:
    """The stems of the same concept, with the term itself."""
    return _SAME.get(concept(term), {term})


def kind_of(term: str) -> str | None:
    return _KIND_OF.get(term)


def members(kind: str) -> set[str]:
    return _MEMBERS.get(kind, set())


# What a question means by "which database".
EXAMPLES = {concept(stem(name)): members(name) for name in {*PRODUCT_KINDS, "colour", "diet", "seat", "theme"}}

UNITS = classes("""
duration: ms s sec secs second seconds millisecond milliseconds min mins minute minutes h hr hrs hour hours d day days
 week weeks month months year years yr yrs night nights fortnight
size: kb mb gb tb kib mib gib byte bytes
money: dollar dollars euro euros pound pounds usd eur gbp bucks quid grand cents
share: percent % pct
time: am pm a.m. p.m. o'clock
""")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS = frozenset(WEEKDAYS) | forms("tomorrow tonight weekday weekend mon tue tues wed weds thu thur thurs fri")
MONTHS = forms(
    "january february march april may june july august september october november december jan feb apr aug sept sep "
    "oct nov dec"
)
NUMBERS = forms(
    "zero two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty ninety "
    "hundred thousand million twice dozen first second third fourth fifth sixth seventh eighth ninth tenth"
)
