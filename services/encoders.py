"""Texts in, vectors out: from a local ONNX model or an OpenAI-compatible endpoint."""

import os
import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from failtrail.model.errors import FailtrailError, TransientError
from failtrail.model.settings.patterns import EndpointSettings
from failtrail.services.batches import TAKES_BATCHES, TOKENS_A_CALL, batches_of
from failtrail.services.model_files import locate, open_graph, stamp_of

_MAX_TOKENS = 128
_loading = threading.Lock()


@dataclass(frozen=True)
class LocalEncoder:
    """Holds only the model's name, so that it travels to a worker, which loads the model once."""

    name: str

    @property
    def edition(self) -> str:
        """Changes when the model's files do."""
        return stamp_of(locate(self.name)[1])

    @property
    def vocabulary(self) -> frozenset[str]:
        """The words that the model reads whole."""
        with _loading:
            tokenizer = _load(self.name)[0]
        # Some tokenizers mark the start of a word.
        return frozenset(token.lstrip("▁Ġ") for token in tokenizer.get_vocab())

    def __call__(self, texts: list[str]) -> NDArray[np.float32]:
        with _loading:
            tokenizer, session = _load(self.name)
        wanted = [given.name for given in session.get_inputs()]
        output = [session.get_outputs()[0].name]
        encoded = [tokenizer.encode(text).ids for text in texts]
        # A published int8 graph scales a batch as a whole, which would make a vector depend on its neighbours.
        takes_batches = session.get_modelmeta().graph_name == TAKES_BATCHES
        vectors: dict[int, NDArray[np.float32]] = {}
        for batch in batches_of(map(len, encoded), TOKENS_A_CALL if takes_batches else 0):
            ids = np.array([encoded[at] for at in batch], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
            states = session.run(output, {name: inputs[name] for name in wanted})[0]
            vectors.update(zip(batch, states.mean(axis=1) if states.ndim == 3 else states, strict=True))
        return np.array([vectors[at] for at in range(len(texts))], dtype=np.float32)


@cache
def _load(model: str) -> tuple[Any, Any]:
    from tokenizers import Tokenizer, Truncation

    tokenizer_file, graph_file = locate(model)
    try:
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
        return tokenizer.compile(), open_graph(graph_file)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise FailtrailError(
            f"The embedding model cannot be read ({type(error).__name__}). Delete or replace "
            f"{graph_file} and {tokenizer_file}, and run again; the loaded data is kept."
        ) from None


@dataclass(frozen=True)
class EndpointEncoder:
    settings: EndpointSettings

    @property
    def name(self) -> str:
        return f"{self.settings.model} at {self.settings.url}"

    @property
    def edition(self) -> str:
        return self.name

    @property
    def vocabulary(self) -> frozenset[str]:
        """A service does not tell its words."""
        return frozenset()

    def __call__(self, texts: list[str]) -> NDArray[np.float32]:
        import httpx

        where = "The embeddings endpoint under [patterns.endpoint]"
        try:
            reply = httpx.post(
                self.settings.url.rstrip("/").removesuffix("/embeddings") + "/embeddings",
                json={"model": self.settings.model, "input": texts, "encoding_format": "float"},
                headers=self._headers(),
                timeout=120,
            )
        except httpx.HTTPError as error:
            raise TransientError(f"{where} did not answer ({type(error).__name__}). Check its url.") from None
        if not reply.is_success:
            is_passing = reply.status_code == 429 or reply.is_server_error
            advice = "Run again later." if is_passing else "Check its url, model and key."
            raise (TransientError if is_passing else FailtrailError)(
                f"{where} answered {reply.status_code}. {advice}"
            )
        try:
            by_index = {entry["index"]: entry["embedding"] for entry in reply.json()["data"]}
            vectors = np.array([by_index[index] for index in range(len(texts))], dtype=np.float32)
        except (ValueError, KeyError, TypeError):
            vectors = np.empty(0, dtype=np.float32)
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise FailtrailError(f"{where} did not give a vector for each text. Check its url and model.")
        return vectors

    def _headers(self) -> dict[str, str]:
        if not (variable := self.settings.api_key_env):
            return {}
        if not (key := os.environ.get(variable, "").strip()):
            raise FailtrailError(f"Set {variable} to the key of the endpoint under [patterns.endpoint].")
        return {"Authorization": f"Bearer {key}"}


Encoder = LocalEncoder | EndpointEncoder
