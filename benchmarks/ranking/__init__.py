"""The parts of `scripts/bench fit`."""
