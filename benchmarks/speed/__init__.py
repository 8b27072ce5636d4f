"""The speed of resolve, against a floor and against other memory services."""
