"""Work that is due, kept as rows with leases."""
