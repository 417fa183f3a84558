"""The tabs, all driven by one time cursor."""
