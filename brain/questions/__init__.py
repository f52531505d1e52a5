"""Ask the team: a question that Sayso could not answer goes to a colleague, and comes back."""
