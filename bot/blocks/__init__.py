"""Pure Block Kit builders. People's words enter them only through `elements`."""
