"""Frozen values: what comes in (`turns`), what rules see (`state`) and what views give (`answers`)."""
