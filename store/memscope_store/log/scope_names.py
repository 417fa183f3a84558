"""Find a scope by the name that was given for it, though a credential in that name is stored masked."""

import sqlite3

from memscope_store.base.masking.labels import first_released_label, stored_label
from memscope_store.base.private import MASK


def held_scope(connection: sqlite3.Connection, name: str) -> str:
    """The name that the store has for this scope, or would give it. Earlier releases kept some names unmasked."""
    if MASK not in (label := stored_label(name)):
        return name
    sql = "SELECT name FROM scopes WHERE name IN (?, ?, ?) ORDER BY id"
    if row := connection.execute(sql, (name, label, first_released_label(name))).fetchone():
        return str(row[0])
    unmasked = connection.execute("SELECT name FROM scopes WHERE NOT instr(name, ?)", (MASK * 3,))
    return next((held for (held,) in unmasked if stored_label(held) == label), label)
