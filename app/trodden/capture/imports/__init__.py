"""Readers of other products' exports: ChatGPT, Claude and Mem0."""
