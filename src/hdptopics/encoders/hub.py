"""A model's files, downloaded once from Hugging Face and then read from its cache."""

import logging
from functools import cache
from pathlib import Path

from hdptopics.encoders.contextual import FILES
from hdptopics.errors import InputError

PATIENCE = 3  #: seconds to wait for the hub's first answer
log = logging.getLogger("hdptopics")


class UnavailableError(InputError):
    """A model that is not on this machine, and cannot be downloaded."""


@cache
def folder(name: str, revision: str) -> Path:
    """Where the files of a revision are. Its last part is the commit."""
    import huggingface_hub as hub

    cached = [hub.try_to_load_from_cache(name, file, revision=revision) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        # One try with a short wait, since a download would go on trying for a minute.
        found = hub.get_hf_file_metadata(hub.hf_hub_url(name, FILES[-1], revision=revision), timeout=PATIENCE)
        log.info(f"Downloading the encoder {name} ({(found.size or 0) / 1e6:.0f} MB), once. No text is sent.")
        paths = [hub.hf_hub_download(name, file, revision=found.commit_hash) for file in FILES]
    except Exception as error:  # the hub's client has changed its HTTP library, and so its errors, twice
        reason = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise UnavailableError(f"The encoder {name} cannot be downloaded: {reason}.") from error
    return Path(paths[0]).parent
