"""Job handlers and schedules."""
