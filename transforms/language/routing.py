"""Says which of the two embedding models reads a text.

Common English words settle nearly every English text at once. Only the rest go to py3langid, which must be
sure, since one text is enough to have the large multilingual model downloaded.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import polars as pl

from failtrail.transforms.language.chat import FILLER
from failtrail.transforms.language.stopwords import FOREIGN, FOREIGN_NEGATIONS

# English, another language in Latin script, or another script.
Side = Literal["english", "latin", "other"]


def _any_of(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


_READ_CHARACTERS = 300
# Common in English and rare in other languages, which rules out "a", "no", "me", "do" and "in".
_ENGLISH_WORD = r"\w(?:n't|'s|'m|'ve|'ll|'re)\b|" + _any_of(
    "the and you your yours my mine it its this that these those there they them their our she his him "
    "what whats which who whose when where why how is are were been being have had does did doing "
    "can cant cannot could would should must might not dont doesnt didnt wont isnt with without from "
    "about of for at by or if but than then because any some much many more very just still yet again "
    "please pls plz thanks thank need want get got give make tell know help show new out up off now today "
    "i ive to we on be ur u"
)
# An accented letter, or a common word of another language.
_FOREIGN_WORD = r"[\p{Latin}--a-z]|\b[cdjlmn]'\w\w|" + _any_of(
    " ".join(sorted(FOREIGN | FOREIGN_NEGATIONS))
    + " con den mon pour per van hoe jag er til se na nu cum dan"
)
# Endings and runs of letters that are far more common outside English.
_FOREIGN_SPELLING = r"[a-z][aiou]\b|[a-z]{2}(?:ar|ir|en|ung|ez|cht|ie|ig|an|ah)\b|sch|ij|aa|uu|[crs]z|k[kt]"
# Links, addresses, codes, redaction marks, and the Spanish names of places where English is spoken too.
_NO_LANGUAGE = r"\S*(?:[0-9_@/=]|\w\.\w)\S*|(?i)\b(?:los angeles|las vegas|el (?:paso|salvador)|san \w+)"
_COURTESIES = "(?i)" + _any_of(" ".join([r"por\sfavor", *sorted(FILLER)]))
_IN_NAMES = _any_of("de del della la las los da das do dos di du le van von der den y")
# The languages in Latin script that the multilingual model was taught.
_TAUGHT = "ca cs da de es et fi fr gl hr hu id it lt lv ms nl no pl pt ro sk sl sq sv tr vi"
# py3langid knows many more, and would take short Mandarin for Wu, or Spanish for Aragonese.
_OF_OTHER_SCRIPTS = (
    "am ar bg bn el fa gu he hi hy ja ka kk km kn ko lo mk ml mn mr my ne pa ru si sr ta te th uk ur zh"
)
# Nats by which one of them must be likelier than English, with and without a foreign word to vouch for it.
_SURE, _SURE_BY_SPELLING = 14, 24
# Where this share of the texts is surely in such a language, a smaller lead will do for the rest.
_COMMON, _LIKELY = 0.1, 4


def is_english(text: pl.Expr) -> pl.Expr:
    """True where the English model reads the text: it is English, or too short or garbled to tell."""
    return is_latin(text) & text.map_batches(_may_be_english, pl.Boolean, is_elementwise=True)


def all_english(texts: Sequence[str] | pl.Series) -> bool:
    """Whether the English model reads every one of the texts, so that they can share its space."""
    return bool(pl.Series(texts, dtype=pl.String).to_frame().select(is_english(pl.first()).all()).item())


def is_latin(text: pl.Expr) -> pl.Expr:
    """False where another script carries the text. A Chinese character says as much as a word."""
    foreign = text.str.count_matches(r"[\p{L}--\p{Latin}]")
    return (foreign == 0) | (foreign * 2 < text.str.count_matches(r"\p{Latin}+"))


def sides(texts: pl.Series) -> pl.Series:
    """The `Side` of each of one agent's texts. Among much Spanish, a doubtful "cancelar pedido" is Spanish too."""
    found = texts.to_frame().select(
        side=pl.when(is_english(pl.first()))
        .then(pl.lit("english"))
        .when(is_latin(pl.first()))
        .then(pl.lit("latin"))
        .otherwise(pl.lit("other"))
    )["side"]
    if (found == "latin").sum() <= _COMMON * len(texts):
        return found
    doubtful = _doubtful(texts.set(found != "english", None))
    likely = [row for row, words, _ in doubtful.iter_rows() if _lead_over_english(words) >= _LIKELY]
    return found.scatter(likely, "latin")


def languages(texts: pl.Series) -> pl.Series:
    """The code of each text's language, which is "en" wherever the English model reads it. Null for no text."""
    texts = texts.replace("", None)
    foreign = texts.filter(sides(texts) != "english").drop_nulls().unique()
    named = f"{_TAUGHT} {_OF_OTHER_SCRIPTS}".split()
    codes = {text: next(code for code in language_scores(text) if code in named) for text in foreign}
    return texts.replace_strict(codes, default="en", return_dtype=pl.String).set(texts.is_null(), None)


def _may_be_english(texts: pl.Series) -> pl.Series:
    doubtful = _doubtful(texts).drop_nulls()
    foreign = [row for row, words, needed in doubtful.iter_rows() if _lead_over_english(words) >= needed]
    return pl.repeat(True, len(texts), eager=True).scatter(foreign, False)


def _doubtful(texts: pl.Series) -> pl.DataFrame:
    """The texts with few English words: row, words, and the lead that would prove them foreign, if any."""
    text, words = pl.col("text"), pl.col("words")
    lower = words.str.to_lowercase()
    english, foreign = pl.col("english"), lower.str.count_matches(_FOREIGN_WORD)
    # One word, or capitalised words alone, may be a name or a title that an English speaker typed.
    is_prose = words.str.contains(" ") & words.str.replace_all(_IN_NAMES, "").str.contains(
        r"(?:^| )\p{Ll}|^\P{Ll}*$"
    )
    return (
        texts.str.head(_READ_CHARACTERS)
        .str.replace_all("’", "'", literal=True)
        .to_frame("text")
        .with_row_index()
        .with_columns(english=text.str.to_lowercase().str.count_matches(_ENGLISH_WORD))
        .filter(3 * english <= text.str.count_matches(" ", literal=True))
        .with_columns(
            words=text.str.replace_all(f"{_NO_LANGUAGE}|{_COURTESIES}", " ")
            .str.extract_all(r"\p{Latin}+(?:'\p{Latin}+)?")
            .list.unique(maintain_order=True)
            .list.join(" ")
        )
        .select(
            "index",
            "words",
            needed=pl.when(~is_prose)
            .then(None)
            .when(foreign > 2 * english)
            .then(_SURE)
            .when(english == 0, lower.str.contains(_FOREIGN_SPELLING))
            .then(_SURE_BY_SPELLING),
        )
    )


@lru_cache(maxsize=4096)
def language_scores(text: str) -> dict[str, float]:
    """The log-likelihood of each language, the likeliest first."""
    import py3langid

    return dict(py3langid.rank(text))


@lru_cache(maxsize=100_000)
def _lead_over_english(words: str) -> float:
    scores = language_scores(words)
    lead = max(scores[language] for language in _TAUGHT.split()) - max(scores["en"], scores["zxx"])
    # A long list of odd words gathers a lead by chance, but only a little for each letter.
    return float(lead) if lead >= 0.45 * min(len(words), 80) else 0.0
