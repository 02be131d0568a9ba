"""Run a sentence encoder with ONNX Runtime."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .model_files import DEFAULT_ENCODER, EncoderError, locate

# Each of these makes one vector of the vectors of a text's tokens.
_POOL: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "cls": lambda tokens: tokens[0],
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
    "weightedmean": lambda tokens: np.arange(1, len(tokens) + 1) @ tokens,
}
# A long text is cut before it is split into tokens. Real tokens are far shorter than this.
_CHARACTERS_A_TOKEN = 40


class Encoded(NamedTuple):
    vectors: NDArray[np.float32]  # There is one row for each text, and each has length 1.
    cut: NDArray[np.bool_]  # Whether each text was longer than the encoder reads.


class Encoder:
    """A sentence encoder, given by its name on Hugging Face or by its folder.

    Making one downloads whatever the cache lacks, and raises EncoderError if that fails.
    """

    def __init__(self, name: str = DEFAULT_ENCODER, *, threads: int = 1) -> None:
        files = locate(name)
        import onnxruntime
        from tokenizers import Tokenizer

        if files.pooling not in _POOL:
            raise EncoderError(f"The encoder {name} pools by {files.pooling}, which is unknown.")
        self.name, self.max_tokens, self._files = name, files.max_tokens, files
        options = onnxruntime.SessionOptions()
        # Otherwise it would start a thread for each core, and keep them spinning between texts.
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._session = onnxruntime.InferenceSession(
                files.weights, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [given.name for given in self._session.get_inputs()]
            outputs = [output.name for output in self._session.get_outputs()]
            # Some exports do their own pooling.
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.dimensions = len(self._vector(self._tokens("A trial.")[0]))
        except Exception as error:  # ONNX Runtime's errors have no narrower base class.
            raise EncoderError(f"The encoder {name} can't be run: {error}") from error

    def encode(
        self, texts: Sequence[str], progress: Callable[[int], object] = lambda done: None
    ) -> Encoded:
        """Return the texts' vectors, and call `progress` with the number done after each.

        Texts are run one at a time. A model with 8-bit weights scales a batch as a whole, so in a
        batch a text's vector would depend on its neighbours.
        """
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        cut = np.zeros(len(texts), np.bool_)
        for row, text in enumerate(texts):
            tokens, cut[row] = self._tokens(text)
            vectors[row] = self._vector(tokens)
            progress(row + 1)
        return Encoded(vectors, cut)

    def _tokens(self, text: str) -> tuple[list[int], bool]:
        """Return the ids of the tokens that are read, and whether any text was left over."""
        from tokenizers import Truncation

        most = self.max_tokens * _CHARACTERS_A_TOKEN
        start = self._files.prefix + text[:most]
        ids = self._tokenizer.encode(start, padding=None, truncation=None).ids
        if len(ids) <= self.max_tokens:
            return ids, len(text) > most
        limit = Truncation(self.max_tokens)
        return self._tokenizer.encode(start, padding=None, truncation=limit).ids, True

    def _vector(self, tokens: list[int]) -> NDArray[np.float32]:
        ids = np.array([tokens], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(len(tokens), dtype=np.int64)[None],
        }
        output = self._session.run([self._output], {name: known[name] for name in self._inputs})
        found = output[0][0]
        vector = np.asarray(found if found.ndim == 1 else _POOL[self._files.pooling](found))
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)


def long_texts_note(cut: int, texts: int, max_tokens: int) -> str:
    """Return a sentence on the texts that the encoder cut short, or "" if there were none."""
    if not cut:
        return ""
    return (
        f"{cut:,} of {texts:,} texts {'is' if cut == 1 else 'are'} longer than the {max_tokens} "
        f"tokens (about {round(0.75 * max_tokens, -1):.0f} English words) that the encoder reads, "
        "so the learner sees only the start."
    )
