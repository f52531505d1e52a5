"""One module for each connector in `policies.connectors`, which joins its code to the settings."""
