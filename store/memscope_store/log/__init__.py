"""The append-only log and its projections. The only SQL that writes is here."""
