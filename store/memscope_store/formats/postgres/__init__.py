"""Memory that is kept in Postgres, read in place. Needs the extra `postgres`."""
