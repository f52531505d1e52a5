"""With a language model set, it reads whole conversations and says what each one settled."""
