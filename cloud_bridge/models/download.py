"""The download of a model's files from Hugging Face, which happens once."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from cloud_bridge.models.base import ModelError


def fetch(repository: str, files: Sequence[str]) -> Path:
    """Return the folder with these files. If they are cached, the network is not touched."""
    cached = [try_to_load_from_cache(repository, name) for name in files]
    try:
        paths = [
            path if isinstance(path, str) else hf_hub_download(repository, name)
            for name, path in zip(files, cached, strict=True)
        ]
    except Exception as error:  # the hub lets its HTTP client's errors through as well as its own
        raise ModelError(f"cannot download {repository}: {error}") from error
    return Path(paths[0].removesuffix(files[0]))
