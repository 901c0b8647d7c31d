"""The run folder, and the operations on it that the commands call."""
