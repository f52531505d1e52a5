"""The Celery app, the schedule, and thin tasks that take ids."""
