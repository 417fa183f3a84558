"""Consolidation of readings and topic vectors: small pure state machines behind one interface, `stepping.step`."""
