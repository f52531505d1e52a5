"""Calling the language model named in `SAYSO_LLM`. Every caller also works without one."""
