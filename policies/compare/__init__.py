"""How one note stands to another, and a claim to its quote."""
