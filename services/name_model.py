"""A small tagger that says which words of a sentence name a person or a place."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from failtrail.model.errors import FailtrailError
from failtrail.services.batches import batches_of
from failtrail.services.model_files import REVISIONS, cached_file, derived_file, open_graph, stamp_of

_PIECES_A_WORD = 8


class NameModel:
    """Its vocabulary is quick to load. Its weights are loaded only when a sentence is to be tagged."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._encoded = lru_cache(maxsize=100_000)(lambda word: self._tokenizer.encode(word).ids)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(filter(str.isalpha, self._tokenizer.get_vocab()))

    def tag(self, phrases: Sequence[tuple[tuple[str, ...], range]]) -> list[list[tuple[float, float]]]:
        """Of each sentence's words in the range, the chances that they name a person, and a place."""
        if not phrases:
            return []
        encoded = [self._tokens(*phrase) for phrase in phrases]
        batches = batches_of(len(ids) for ids, _ in encoded)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            tagged = pool.map(
                partial(_tagged, *self._tagger), ([encoded[at] for at in batch] for batch in batches)
            )
            chances = dict(zip(chain.from_iterable(batches), chain.from_iterable(tagged), strict=True))
        return [chances[at] for at in range(len(phrases))]

    def _tokens(self, words: tuple[str, ...], wanted: range) -> tuple[list[int], list[int]]:
        """The sentence's tokens, and where each wanted word begins: a word takes the tag of its first piece."""
        encoded = [self._encoded(word) for word in words]
        pieces = [ids[1:-1][:_PIECES_A_WORD] for ids in encoded]
        firsts = list(accumulate(map(len, pieces), initial=1))
        return [encoded[0][0], *chain.from_iterable(pieces), encoded[0][-1]], [firsts[at] for at in wanted]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        file = self._file("tokenizer.json")
        try:
            return Tokenizer.from_file(file).compile()
        except Exception as error:  # The library's errors share no narrower base.
            raise self._missing(f"{file} cannot be read: {type(error).__name__}") from None

    @cached_property
    def _tagger(self) -> tuple[Any, dict[int, str]]:
        config, weights = self._file("config.json"), self._file("model.safetensors")

        def build() -> bytes:
            from failtrail.services.bert_graph import build_tagger

            return build_tagger(config, weights)

        try:
            labels = json.loads(config.read_text(encoding="utf-8"))["id2label"]
            graph = derived_file(f"tagger {stamp_of(weights)}", ".onnx", build)
            return open_graph(graph), {int(at): label for at, label in labels.items()}
        except FailtrailError:
            raise
        except Exception as error:  # Nor do those of safetensors and onnxruntime.
            raise self._missing(f"{weights} cannot be read: {type(error).__name__}") from None

    def _file(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        if Path(self.name).is_absolute():
            if not (path := Path(self.name, name)).is_file():
                raise self._missing(f"its folder has no {name}")
            return path
        if cached := cached_file(self.name, name):
            return cached
        try:
            return Path(hf_hub_download(self.name, name, revision=REVISIONS.get(self.name)))
        except Exception as error:  # The hub, its mirrors and its HTTP client each raise their own kinds.
            raise self._missing(
                f"it could not be downloaded from Hugging Face: {type(error).__name__}"
            ) from None

    def _missing(self, why: str) -> FailtrailError:
        return FailtrailError(
            f'The model that finds names, "{self.name}", is not to be had ({why}), and no text is stored '
            "without it. Check the connection (HF_ENDPOINT names a mirror), or copy its tokenizer.json, "
            "config.json and model.safetensors into a folder and give that as name_model under [privacy] in "
            "failtrail.toml. To keep names in the text instead, set names = false there."
        )


def _tagged(
    session: Any, labels: dict[int, str], sentences: list[tuple[list[int], list[int]]]
) -> list[list[tuple[float, float]]]:
    import numpy as np

    given = {
        "input_ids": [ids for ids, _ in sentences],
        "wanted": [(row, at) for row, (_, firsts) in enumerate(sentences) for at in firsts],
    }
    scores = np.exp(session.run(None, {name: np.array(part, np.int64) for name, part in given.items()})[0])
    chances = scores / scores.sum(axis=1, keepdims=True)
    person, place = (
        chances[:, [at for at, label in labels.items() if kind in label]].sum(axis=1).tolist()
        for kind in ("PER", "LOC")
    )
    words = zip(person, place, strict=True)
    return [[next(words) for _ in firsts] for _, firsts in sentences]
