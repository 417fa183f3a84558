"""Find a scope: by the copies that it holds, or by its name, though a credential in that is stored masked."""

import sqlite3

from memscope_store.base.masking.labels import first_released_label, stored_label
from memscope_store.base.private import MASK


def scope_holding(connection: sqlite3.Connection, prefix: str, *, exactly: bool = False) -> str | None:
    """The scope of the first copy whose outside id begins so."""
    sql = """
    SELECT name FROM scopes WHERE id = (SELECT scope FROM slots WHERE variant != '' AND variant BETWEEN ? AND ? LIMIT 1)
    """
    row = connection.execute(sql, (prefix, prefix if exactly else f"{prefix}\U0010ffff")).fetchone()
    return str(row[0]) if row else None


def holds_copies(connection: sqlite3.Connection, scope: str, format_name: str) -> bool:
    sql = """
    SELECT 1 FROM slots WHERE scope = (SELECT id FROM scopes WHERE name = ?1)
    AND variant BETWEEN ?2 || ':' AND ?2 || ';'
    """
    return bool(connection.execute(sql, (scope, format_name)).fetchone())


def held_scope(connection: sqlite3.Connection, name: str) -> str:
    """The name that the store has for this scope, or would give it. Earlier releases kept some names unmasked."""
    if MASK not in (label := stored_label(name)):
        return name
    sql = "SELECT name FROM scopes WHERE name IN (?, ?, ?) ORDER BY id"
    if row := connection.execute(sql, (name, label, first_released_label(name))).fetchone():
        return str(row[0])
    unmasked = connection.execute("SELECT name FROM scopes WHERE NOT instr(name, ?)", (MASK * 3,))
    return next((held for (held,) in unmasked if stored_label(held) == label), label)
