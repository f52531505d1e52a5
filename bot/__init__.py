"""The Slack bot: Bolt listeners and pure Block Kit builders."""
