"""This module finds the model that the settings name, and downloads it if this machine lacks it."""

import logging
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pocketleaf.processes import cores
from pocketleaf.search.semantic.model import (
    TOKENIZER,
    WEIGHTS,
    EmbeddingModel,
    ModelUnavailable,
    require_runtime,
    weights_in,
)

log = logging.getLogger(__name__)

# A model this small gains nothing from more.
MAX_THREADS = 4
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def load_model(name: str, downloads: Path) -> EmbeddingModel:
    """Load the model for embedding entries, which leaves one core free."""
    require_runtime()
    return EmbeddingModel(model_folder(name, downloads), threads=max(1, min(cores() - 1, MAX_THREADS)))


def model_folder(name: str, downloads: Path) -> Path:
    """Return the model's folder. `name` is a folder, or `owner/model` on the Hugging Face Hub."""
    given = Path(name).expanduser()
    if given.is_dir() or not _HUB_NAME.fullmatch(name):
        return given.absolute()
    folder = downloads / name
    if not weights_in(folder):
        log.warning("Downloading the model %s. Search goes by words until it is here.", name)
        _download(name, folder)
    return folder


class _Progress(tqdm):  # type: ignore[type-arg]
    """This progress bar shows in a log too, where the Hub's own would not."""

    def __init__(self, **options: Any) -> None:
        shown = {name: options[name] for name in ("desc", "total", "initial") if name in options}
        super().__init__(**shown, unit="B", unit_scale=True, mininterval=0.2 if sys.stderr.isatty() else 5)


def _download(name: str, folder: Path) -> None:
    # Xet would keep a cache of its own outside the data directory.
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(file: str) -> None:
        hf_hub_download(name, file, local_dir=folder, cache_dir=folder / ".cache", tqdm_class=_Progress)

    try:
        # The weights come last, so a folder that has them is complete.
        fetch(TOKENIZER)
        for weights in WEIGHTS:
            with suppress(RemoteEntryNotFoundError):
                return fetch(weights)
    except Exception as error:  # The Hub's errors, the network's and the disk's share no class.
        cause = " ".join(str(error.__cause__ or error).split())[:160].rstrip(".")
        raise ModelUnavailable(
            f"The model {name} could not be downloaded ({cause}). "
            "Check the name and the connection, or give --semantic-model a folder that holds it."
        ) from error
    raise ModelUnavailable(f"The model {name} has no ONNX weights. Choose one that has {WEIGHTS[1]}.")
