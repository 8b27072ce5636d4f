"""Two replicas and two workers under load and faults, checked against a ledger of acknowledged calls."""
