"""The ordinary words that follow "the password is", or stand where a credential would go."""

from memscope_store.base.patterns import lazy


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that hold a sentence together. A passphrase that has one is found only between quotes.
GLUE = _set(
    """a an the and or but nor so if as at by for from in into of off on onto out over per to up via with within without
    is are was were be been being am has have had do does did will would can could may might must shall should not no
    i me my we us our you your he him his she her it its they them their this that these those there here what which
    who whose when where why how whatever than then too very also just only still now never always again all any both
    each every some either neither about above after before below between under until while because though although
    unless since using like please thanks thank btw ok okay etc it's that's isn't don't can't won't doesn't i'm"""
)
# Words that say something about a credential.
_DESCRIBING = _set(
    """wrong right correct incorrect valid invalid weak strong short long longer shorter stronger weaker secure insecure
    safe unsafe good bad fine great easy hard simple complex same different new old next last first second other another
    empty blank null none nil undefined true false yes unset set reset sent kept lost gone stolen known unknown hidden
    shown given taken written chosen forgotten broken read held built left found made put done due stale fresh dead
    public private unique random static dynamic default standard plain plaintext cleartext clear case sensitive optional
    mandatory necessary temporary temp present absent current recent important irrelevant relevant sufficient consistent
    compliant redundant obsolete ready enough already somewhere elsewhere anywhere nowhere everywhere inside outside
    something anything nothing everything someone anyone everyone today tomorrow yesterday later soon once twice
    monday tuesday wednesday thursday friday saturday sunday one two three four five six eight ten twelve least most
    more less much many few well way part kind sort rather quite almost often sometimes maybe perhaps however therefore
    see ask use try check enter type contact call change need needs get look refer follow choose pick generate rotate
    mine yours ours theirs down back away open free live active critical identical crucial essential vital trivial
    normal local global internal external personal manual automatic auto generic specific basic common rare awful useful
    terrible horrible silly stupid dumb ugly tricky lengthy legacy mess pain problem issue joke secret confidential
    string str text bytes int integer number bool boolean any object dict list array varchar char nvarchar field input
    value values data arg args kwargs param parameter variable var env config settings option options result response
    prompt stdin file path name user username account login email database server client proxy host form policy manager
    length characters chars digits letters symbols minimum maximum min max hash salt error failure success denied fail
    tbd todo fixme wip unavailable overdue lowercase uppercase numeric alphanumeric unicode ascii utf hex binary json
    bcrypt scrypt argon vault keychain keyring bitwarden lastpass keepass dashlane doppler okta slack ldap sso oauth
    include omit inherit allow deny require ignore skip lambda await function func def return yield self this cls
    changes expires works fails exists matches goes lives stays contains requires protected only instead anyway
    garbage rubbish trash junk nonsense useless overkill upstairs downstairs beyond behind beside nearby online offline
    correct fake real alright perfect better worse best worst ancient brand fresh blank huge tiny big small large safer
    similar familiar regular standard separate distinct equal exact explicit implicit arbitrary compulsory ordinary
    permanent persistent transient constant ephemeral literal logical official original initial final actual typical
    unclear unsure inactive idle stuck invisible opaque raw mutual central remote native custom backup primary history
    continue break raise pass else elif finally none nobody whoever course indeed yet ever used aged tied
    gibberish unguessable guesswork boilerplate moot toast"""
)
_DESCRIBING_ENDING = lazy(
    r"\w{2,}(?:[^e]ed|(?<![pt]r)ing|(?<!f)(?<!mi)(?<![eio]l)(?<!li)ly|[ai]ble|less|[st]ive|ous|[st]ion|ment|ness|ity)"
)
# A value that is made of these alone only names what should be there.
NAMING = _set(
    """pass password passwords passwd passphrase passcode pwd pw pin secret secrets token tokens key keys apikey api
    access auth bearer refresh credential credentials creds client app db database user username admin root jwt session
    id private signing value string new old current actual real valid invalid wrong bad strong secure some any the a my
    our own personal long random very github openai anthropic aws service name mot de passe"""
)
# One of these is enough to mark a value of plain words as an example.
MARKING = _set(
    """your yours here changeme changeit change replace replaceme insert paste enter put placeholder example sample
    dummy fake mock test testing todo tbd fixme redacted removed hidden masked filtered omitted
    foo bar baz xxx unused"""
)
# The password that a product's image or manual comes with, which is the product's name or its first account.
STOCK = _set(
    """postgres postgresql postgis mysql mariadb mongo mongodb redis valkey rabbitmq minio minioadmin elastic
    elasticsearch opensearch kibana grafana keycloak airflow superset cassandra clickhouse couchdb influxdb kafka
    wordpress drupal nextcloud jenkins sonar tomcat vagrant docker localstack supabase langfuse temporal pgadmin"""
)
# These may guard something, so they are masked where they are called a password, and nowhere else.
SHARED_ACCOUNTS = _set("admin administrator root guest demo development production staging localhost ubuntu oracle")
_RUN_TOGETHER = lazy(
    r"(?:your|my|test|dummy|fake|mock|example|sample|new|old)"
    r"(?:api|db)?(?:pass(?:word)?|pwd?|secret|token|key)"
)


def is_marking(word: str) -> bool:
    return word in MARKING or bool(_RUN_TOGETHER().fullmatch(word))


def is_ordinary(word: str) -> bool:
    """Whether a word beside "password" more likely describes it than is it."""
    word = word.lower()
    if "-" in word:
        parts = word.split("-")
        return sum(map(is_ordinary, parts)) * 2 >= len(parts)
    return is_listed(word) or bool(_DESCRIBING_ENDING().fullmatch(word))


def is_listed(word: str) -> bool:
    word = word.lower()
    return (
        word in GLUE or word in _DESCRIBING or word in ("key", "token") or word.startswith(("password", "credential"))
    )
