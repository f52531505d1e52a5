"""What is stored about people: the roster, tokens and mutes."""
