"""What may be kept and shown: secrets, sensitive context and requests to forget. No I/O and no model."""
