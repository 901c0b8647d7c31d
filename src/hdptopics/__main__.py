"""The process behind `hdptopics` and `python -m hdptopics`."""

import gc

from hdptopics.cli import main


def run() -> None:
    """Run a command, without searching the libraries' many objects for cycles as they load, or at exit."""
    gc.set_threshold(100_000)
    try:
        main(prog_name="hdptopics")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
