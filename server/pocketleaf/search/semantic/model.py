"""The embedding model is a sentence-transformer in ONNX, run on the CPU."""

import os
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pocketleaf.errors import PocketleafError
from pocketleaf.search.arrays import Array
from pocketleaf.search.english import STOP_WORDS

TOKENIZER = "tokenizer.json"
# The first of these that a model has is used.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 256
# A real word falls into few tokens, a run of random letters into many.
MIN_BYTES_PER_TOKEN = 3.5


class ModelUnavailable(PocketleafError):
    """The model can't be downloaded or run. The message says why, and what to do."""


class Embedding(NamedTuple):
    """An Embedding holds a text's vectors, each of length 1."""

    mean: Array
    # One for each token that says something, as it is meant in this text.
    tokens: Array


def weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)


def require_runtime() -> None:
    # ONNX Runtime reports to its maker unless it is told not to before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError as error:
        raise ModelUnavailable(
            f"{error.name} is missing. Install it with: pip install 'pocketleaf[semantic]'"
        ) from None


class EmbeddingModel:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        require_runtime()
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights = weights_in(folder)
        if not weights or not (folder / TOKENIZER).is_file():
            raise ModelUnavailable(
                f"{folder} holds no model. It needs {TOKENIZER}, and {WEIGHTS[0]} or {WEIGHTS[-1]}."
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.folder, self._weights, self._truncation = folder, weights, Truncation(MAX_TOKENS)
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [one.name for one in self._session.get_inputs()]
            self._stop_tokens = np.array(self._tokens(" ".join([*STOP_WORDS, *".,:;!?'’\"()[]*#-"])))
            self.embed("A test.")
        except Exception as error:  # Neither library has a common class for its errors.
            raise ModelUnavailable(f"The model in {folder} can't be run: {str(error)[:200]}") from error

    def fingerprint(self) -> str:
        """Return a digest of the weights, as the vectors of different models can't be compared."""
        return blake2b(self._weights.read_bytes(), digest_size=12).hexdigest()

    def embed(self, text: str) -> Embedding:
        ids = np.array([self._tokens(text)], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        key_tokens = states[~np.isin(ids[0], self._stop_tokens)]
        return Embedding(normalize(states.mean(axis=0)), normalize(key_tokens if len(key_tokens) else states))

    def has_word(self, word: str) -> bool:
        return len(self._tokens(word, special_tokens=False)) == 1

    def could_be_word(self, word: str) -> bool:
        count = len(self._tokens(word, special_tokens=False))
        return count == 1 or len(word.encode()) >= MIN_BYTES_PER_TOKEN * count

    def _tokens(self, text: str, *, special_tokens: bool = True) -> list[int]:
        return self._tokenizer.encode(
            text, add_special_tokens=special_tokens, padding=None, truncation=self._truncation
        ).ids


def normalize(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
