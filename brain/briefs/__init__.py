"""Gathering a brief from notes and evidence, with no search and no model."""
