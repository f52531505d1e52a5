"""Fetching, converting and running embedding models."""
