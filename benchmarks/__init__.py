"""Measurements of hdptopics beside its peers. From a checkout, run `python -m benchmarks.<name> --help`."""
