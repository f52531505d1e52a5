"""The local index, and how it follows the database."""
