"""`python -m hdptopics` is the `hdptopics` command."""

from hdptopics.cli import main

if __name__ == "__main__":
    main(prog_name="hdptopics")
