"""New claims meet what is known: the same person, the same fact, or a conflict."""
