"""What a language model adds when `SAYSO_LLM` is set. All of it has a local path to fall to."""
