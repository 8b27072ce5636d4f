"""Whether learning from outcomes helps."""
