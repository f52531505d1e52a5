"""Loopback stand-ins for the services Sayso reads, shared by the tests and the demo."""
