"""The store and the use cases. The brain knows no Slack."""
