"""Format 1 as it was released. Never edit this: a change is a migration in `schema`, or a new projection version."""

SCHEMA = """
CREATE TABLE scopes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY, scope INTEGER NOT NULL, identity BLOB, at INTEGER, known_at INTEGER NOT NULL,
    session TEXT, snapshot INTEGER NOT NULL, role TEXT NOT NULL, speaker TEXT, basis TEXT NOT NULL,
    sha256 BLOB, salt BLOB NOT NULL, digest BLOB NOT NULL, body BLOB
);
CREATE UNIQUE INDEX sources_by_identity ON sources (identity) WHERE identity IS NOT NULL;
CREATE INDEX sources_by_session ON sources (scope, session, at) WHERE session IS NOT NULL;

CREATE TABLE observations (
    id INTEGER PRIMARY KEY, source INTEGER NOT NULL, slot INTEGER, start INTEGER NOT NULL, end INTEGER NOT NULL,
    name TEXT, variant TEXT NOT NULL, value, kind TEXT, lane TEXT, confidence REAL NOT NULL, detail TEXT,
    salt BLOB NOT NULL, digest BLOB NOT NULL
);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY, scope INTEGER NOT NULL, at INTEGER, known_at INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL, decision TEXT, rule TEXT NOT NULL, basis TEXT NOT NULL,
    slot INTEGER, source INTEGER, observation INTEGER, prior INTEGER, fact INTEGER,
    value, reason TEXT NOT NULL, evidence TEXT,
    salt BLOB NOT NULL, digest BLOB NOT NULL, chain BLOB NOT NULL
);
CREATE INDEX events_by_time ON events (known_at);
CREATE INDEX events_by_scope ON events (scope, known_at);
CREATE INDEX events_by_slot ON events (slot, known_at) WHERE slot IS NOT NULL;
CREATE INDEX changes_by_time ON events (known_at, seq, scope, slot, decision)
    WHERE decision IN ('superseded', 'pruned');
CREATE INDEX inputs_by_rule ON events (rule, scope, known_at) WHERE decision IS NULL;

CREATE TABLE slots (
    id INTEGER PRIMARY KEY, scope INTEGER NOT NULL, key TEXT NOT NULL, variant TEXT NOT NULL, name TEXT NOT NULL,
    kind TEXT NOT NULL, known_from INTEGER NOT NULL, closed_at INTEGER NOT NULL
);
CREATE INDEX slots_by_key ON slots (key, id, known_from);
CREATE INDEX slots_by_scope ON slots (scope, key, id, known_from);
CREATE INDEX slots_by_variant ON slots (variant) WHERE variant != '';

CREATE TABLE versions (
    slot INTEGER NOT NULL, scope INTEGER NOT NULL, to_seq INTEGER NOT NULL, known_to INTEGER NOT NULL, ending TEXT,
    fact INTEGER NOT NULL, from_seq INTEGER NOT NULL, known_from INTEGER NOT NULL, observation INTEGER NOT NULL,
    value, kind TEXT NOT NULL, lane TEXT NOT NULL, confidence REAL NOT NULL,
    since INTEGER, confirmed_at INTEGER, stale_at INTEGER, snapshot INTEGER NOT NULL,
    vouched INTEGER NOT NULL, rivalled INTEGER NOT NULL, disputed_by INTEGER,
    PRIMARY KEY (slot, fact, from_seq)
) WITHOUT ROWID;
CREATE INDEX versions_by_end ON versions (slot, known_to, known_from);
CREATE INDEX every_value ON versions (from_seq, value, observation, kind)
    WHERE fact = observation OR kind IN ('reading', 'topic');

CREATE TABLE uses (
    slot INTEGER NOT NULL, fact INTEGER NOT NULL, known_at INTEGER NOT NULL, seq INTEGER NOT NULL,
    PRIMARY KEY (slot, fact, known_at, seq)
) WITHOUT ROWID;

CREATE TABLE tallies (
    scope INTEGER NOT NULL, span INTEGER NOT NULL, quarter INTEGER NOT NULL,
    current INTEGER NOT NULL, stale INTEGER NOT NULL, contested INTEGER NOT NULL, gated INTEGER NOT NULL,
    decisions INTEGER NOT NULL, changes INTEGER NOT NULL,
    PRIMARY KEY (scope, span, quarter)
) WITHOUT ROWID;

CREATE VIRTUAL TABLE fact_words USING fts5 (words, content='', columnsize=0, detail=none, tokenize='porter ascii');
CREATE VIRTUAL TABLE source_words USING fts5 (words, content='', columnsize=0, detail=none, tokenize='porter ascii');
"""
