"""Connections, and the sources and passages read through them."""
