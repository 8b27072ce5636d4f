"""The protocol of Mem0's hosted service, so that its official client works unchanged."""
