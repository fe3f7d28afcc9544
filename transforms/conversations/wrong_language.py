"""A reply in another language than the user's."""

import polars as pl

from failtrail.transforms.conversations.defects import prose
from failtrail.transforms.language.routing import language_scores

# Nats by which one language must be likelier than another.
_SURE, _OTHER = 10, 25
_SHORTEST_LETTERS = 20


def is_wrong_language(reply: str, last: str, everything: str) -> bool:
    """True if the reply is clearly in another language than the user's messages, and than the last of them."""
    if min(_size(reply), _size(everything)) < _SHORTEST_LETTERS:
        return False
    used, wanted = language_scores(reply), language_scores(everything)
    spoken, expected = next(iter(used)), next(iter(wanted))
    if used[spoken] - used[expected] < _OTHER or wanted[expected] - wanted[spoken] < _SURE:
        return False
    return language_scores(last)[spoken] <= language_scores(last)[expected]


def _size(text: str) -> int:
    """In Latin letters, of which a Chinese or Japanese character is worth five."""
    return sum(5 if character >= "\u3040" else 1 for character in text)


def language_sample(text: pl.Expr) -> pl.Expr:
    """Names, figures and list items are in no language."""
    # Scripts without spaces lose only the figure, not the sentence around it.
    token = r"[\S--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]*"
    running = prose(text).str.replace_all(rf"(?m)^\s*(?:[-*•]|[0-9]+[.): ]).*$|{token}[0-9_@‹]{token}", " ")
    return running.str.replace_all(r"(?: \p{Lu}\p{Ll}*){2,}", " ").str.head(300).str.strip_chars()
