"""The Postgres and Valkey that Trodden installs and runs when it is given no URLs."""
