"""A brief: what someone needs to take over a project for a day."""
