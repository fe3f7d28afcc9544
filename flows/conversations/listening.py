"""The configured encoders, and the heads that tell kinds of sentence over them."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.resources import files
from itertools import chain

import numpy as np

from failtrail.flows.parallel import fan_out
from failtrail.flows.progress import track
from failtrail.model.workspace import Workspace
from failtrail.services.encoders import Encoder, EndpointEncoder, LocalEncoder
from failtrail.services.model_files import derived_file
from failtrail.transforms.language import kinds
from failtrail.transforms.language.kinds import Embed, Head, Listener, Numbers, Speaker
from failtrail.transforms.patterns.features import unit

ShareOut = Callable[[Encoder, list[list[str]]], Iterable[Numbers]]

_CHUNK = 96
_REMEMBERED_TEXTS = 40_000
# Several stages of a night ask about the same texts.
_remembered: dict[str, dict[str, Numbers]] = defaultdict(dict)
# Unrelated on purpose: whatever a model gives all of them says nothing about any text.
_PROBES = (
    "The glacier retreated four metres",
    "How do I tune a cello?",
    "Invoice overdue since March",
    "my puppy chews shoes",
    "Who won the chess final?",
    "Bake until golden, then cool",
    "The compiler rejects this loop",
    "Is there a night bus to the coast?",
)


def encoder_for(workspace: Workspace, in_english: bool) -> Encoder:
    settings = workspace.settings.patterns
    if settings.endpoint:
        return EndpointEncoder(settings.endpoint)
    return LocalEncoder(workspace.model_named(settings.model if in_english else settings.multilingual_model))


def encode(
    workspace: Workspace, encoder: Encoder, texts: list[str], share_out: ShareOut | None = None
) -> Numbers:
    """Unit vectors. Those that are not remembered are made on the cluster and with a progress bar, unless the
    caller is itself a part of such work.
    """
    known = _remembered[encoder.name]
    found = {text: known.get(text) for text in texts}
    # Texts of like length share a chunk, and so a batch.
    missing = sorted((text for text, vector in found.items() if vector is None), key=len, reverse=True)
    if chunks := [missing[start : start + _CHUNK] for start in range(0, len(missing), _CHUNK)]:
        if share_out:
            parts = share_out(encoder, chunks)
        else:
            parts = track(fan_out(workspace, encoder, chunks), "Embedding", total=len(chunks))
        made = dict(zip(missing, chain.from_iterable(map(unit, parts)), strict=True))
        if len(known) > _REMEMBERED_TEXTS:
            known.clear()
        known |= made
        found |= made
    return np.array([found[text] for text in texts])


def spread(look_up: Callable[[list[str]], Numbers], texts: list[str]) -> Numbers:
    """Some models put all texts close together, which would make one subject of everything."""
    if not texts:
        return np.empty((0, 1), dtype=np.float32)
    vectors = look_up([*_PROBES, *texts])
    shared = vectors[: len(_PROBES)].mean(axis=0)
    return unit(vectors[len(_PROBES) :] - shared) if shared @ shared > 0.35 else vectors[len(_PROBES) :]


def listener_for(workspace: Workspace, share_out: ShareOut | None = None) -> Listener:
    """Its vectors are never stored, since a message is read only once."""
    heads: dict[tuple[Speaker, bool | None], Head] = {}

    def embed(texts: list[str], in_english: bool) -> Numbers:
        return spread(
            partial(encode, workspace, encoder_for(workspace, in_english), share_out=share_out), texts
        )

    def head(speaker: Speaker, in_english: bool | None) -> Head:
        if (speaker, in_english) not in heads:
            model = "words" if in_english is None else encoder_for(workspace, in_english).edition
            heads[speaker, in_english] = _kept_head(speaker, in_english, model, embed)
        return heads[speaker, in_english]

    return Listener(embed, head)


def listener_by_words() -> Listener:
    """For what must be quick, or must work without a workspace or a model."""

    def embed(texts: list[str], in_english: bool) -> Numbers:
        raise AssertionError("The model of words needs no vectors.")

    return Listener(embed, cache(partial(_kept_head, model="words", embed=embed)), most_embedded=0)


def _kept_head(speaker: Speaker, in_english: bool | None, model: str, embed: Embed) -> Head:
    stamp = f"{speaker} {in_english} {model} {_lessons(speaker)}"
    path = derived_file(stamp, ".npz", lambda: packed(kinds.train(speaker, embed, in_english)))
    return unpacked(path.read_bytes())


def _lessons(speaker: Speaker) -> str:
    """Changes with the examples and with the way they are learnt."""
    folder = files("failtrail.transforms.language")
    sources = (
        *(folder / "examples" / f"{name}.toml" for name in (speaker, "fillings")),
        folder / "kinds.py",
        folder / "routing.py",
        folder / "stopwords.py",
        folder / "chat.py",
        folder / "wording.py",
    )
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def packed(head: Head) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, columns=head.columns, weights=head.weights)
    return buffer.getvalue()


def unpacked(stored: bytes) -> Head:
    with np.load(io.BytesIO(stored)) as arrays:
        return Head(arrays["columns"], arrays["weights"])
