"""Embedding and clustering: [patterns]."""

from pydantic import Field

from failtrail.model.settings.base import Section


class EndpointSettings(Section):
    """An OpenAI-compatible embeddings service. It replaces both models, and is sent the redacted texts."""

    # Its address, such as `"https://api.openai.com/v1"`.
    url: str = Field(pattern=r"^https?://")
    # The model to ask for.
    model: str
    # The environment variable that holds the key.
    api_key_env: str | None = None


class PatternSettings(Section):
    """How failures are grouped by subject."""

    # The embedding model, as a Hugging Face name or a folder in the workspace or elsewhere.
    model: str = "Xenova/all-MiniLM-L6-v2"
    # The same for texts that the first model cannot read. It is fetched when such a text first arrives.
    multilingual_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    endpoint: EndpointSettings | None = None
    # Above 1 gives more and narrower patterns, and below 1 fewer and broader ones.
    detail: float = Field(default=1.0, ge=0.25, le=4)
    # This many conversations or cases make a pattern. Without it, the number is 2 to 5, by volume.
    min_size: int | None = Field(default=None, ge=2)
    # A member may still move to another pattern for this many runs.
    recent_nights: int = Field(default=14, ge=1)
    # At most this share of the members may move in one run.
    max_moved_share: float = Field(default=0.04, ge=0, le=1)
    # This many texts are clustered at once, and kept for later nights.
    sample_size: int = Field(default=8000, ge=100, le=30_000)
    # One run embeds at most this many further texts of a backlog.
    max_embedded: int = Field(default=100_000, ge=100)
