"""The Celery app, running jobs, Flower, and starting and stopping local processes."""
