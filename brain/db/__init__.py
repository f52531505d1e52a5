"""The schema, transactions, migrations and backups."""
