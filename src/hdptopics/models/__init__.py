"""The estimators, `HDP` for counts and `TopicModel` for texts, and their files."""
