"""Files in and out: readers of tables and counts, and the run folder."""
