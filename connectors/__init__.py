"""One reader per service or format. Readers yield sources and know no database."""
