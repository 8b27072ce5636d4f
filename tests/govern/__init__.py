"""A package, so that the cluster's three processes stop when its tests end."""
