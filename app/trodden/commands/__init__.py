"""What the `trodden` command does, one module for each group of commands, and what they share."""
