"""Picks out the few texts that may hold a name. Each distinct word is looked at once, so a million texts are cheap."""

from collections.abc import Callable

import polars as pl

from failtrail.transforms.ingest.redact.mentions import ARTICLES
from failtrail.transforms.ingest.redact.words import LETTER, WORD, Words, is_telling
from failtrail.transforms.language import people

_CUE_WORDS = f"{people.NAMING}|{people.INTRODUCING}".replace("'", "['’]")
# No space need follow a mark, as in "Dr.Fields".
_CUE = rf"(?:(?-u:\b)|\\n)(?:(?i:{_CUE_WORDS})(?:[ \n]+|(?-u:\b)))+"
_CUED = rf"{_CUE}{WORD}|(?i-u:name|first|last)\\*[\"']: ?\\*[\"']{WORD}|{WORD} here"
_HINTED = rf"(?-u:\b)(?:(?i:{people.BEFORE_A_PERSON}) +)+{WORD}|{WORD} (?:{WORD} )?(?:{people.AFTER_A_PERSON})(?-u:\b)"
# Signatures and mail headers: a name there goes even if the same words are harmless elsewhere.
_SIGNED = rf"(?i:{people.SIGN_OFF})[,!.]?(?:\s|\\n)+-*\s*\p{{Lu}}|(?:\n|[.?!] )[-–—~]+ ?\pL|<\[EMAIL_"
_TITLED = rf"[[{LETTER}]&&\p{{Lu}}][{LETTER}'’-]*"
_LINK = rf"(?:{'|'.join(sorted(people.PARTICLES))}|[{LETTER}]\.?)"
# Words with capitals in a row, with what bears on them: an article before, and a house number after.
_ROW = (
    rf"(?:(?:^| )(?i-u:{'|'.join(ARTICLES)}) )?(?:[A-Z]\. ?)*{_TITLED}(?: +(?:{_LINK} +)*{_TITLED})*"
    r"(?: [0-9]{1,3}[a-z]?(?-u:\b)(?:[:.][0-9])?)?"
)
# Two strange words can be one name with up to two others between them, as in "joost van der meulen".
_NEAR = 3


def clues_in(texts: pl.Series, known: Words, *, introduced_only: bool) -> pl.DataFrame:
    """The `row` of each text that may hold a name, with each `clue` that makes it so.

    A clue is a few words, and a text need not be read if all of its clues are harmless. A null one never is.
    """
    cued = _pieces(texts.str.extract_all(_CUED))
    last_word = pl.col("piece").str.extract(rf"({WORD})(?: here)?$")
    certain = _passing(cued, _words_of(cued, pl.concat_list(last_word)), known.may_follow_cue)["row"]
    if introduced_only:
        return certain.to_frame().with_columns(clue=pl.lit(None, pl.String)).sort("row")

    pieces = _pieces(texts.str.split(" "))
    spelt = pl.col("piece").str.replace_all(r"\\[nrt]|\w*[0-9_]\w*", " ").str.extract_all(WORD)
    tests = (known.is_suspect, known.is_strange, is_telling, known.is_only_a_given_name)
    odd = _passing(pieces, _words_of(pieces, spelt), lambda word: any(test(word) for test in tests))
    words = odd["word"].unique()
    suspect, strange, telling, given = (
        odd.filter(pl.col("word").is_in(list(filter(test, words)))) for test in tests
    )
    is_near = (pl.col("row").diff() == 0) & (pl.col("at").diff() <= _NEAR)
    is_lower = pl.col("word") == pl.col("word").str.to_lowercase()
    rows = suspect["row"].unique()
    suspected = pl.DataFrame({"row": rows, "text": texts.gather(rows)})
    signed = suspected.filter(pl.col("text").str.contains(_SIGNED))["row"]
    in_lower_case = given.filter(is_lower)["row"].unique()
    hints = _pieces(texts.gather(in_lower_case).str.extract_all(_HINTED))
    hinted = _passing(hints, _words_of(hints, spelt), known.is_only_a_given_name)["row"]
    foreign = pl.concat([given, suspect]).join(telling, on="row", how="semi")["row"]
    clues = [
        pl.concat(
            [
                certain,
                signed,
                in_lower_case.gather(hinted),
                foreign,
                strange.sort("at").filter(is_near)["row"],
            ]
        ).to_frame(),
        suspect.filter(is_lower).select("row", clue="word"),
        suspected.select("row", clue=pl.col("text").str.extract_all(_ROW)).explode("clue").drop_nulls(),
    ]
    return pl.concat(clues, how="diagonal").sort("row")


def _pieces(lists: pl.Series) -> pl.DataFrame:
    return lists.rename("piece").to_frame().with_row_index("row").explode("piece").with_row_index("at")


def _words_of(pieces: pl.DataFrame, words: pl.Expr) -> pl.DataFrame:
    return pieces.select(pl.col("piece").unique()).with_columns(word=words).explode("word").drop_nulls()


def _passing(pieces: pl.DataFrame, words: pl.DataFrame, test: Callable[[str], bool]) -> pl.DataFrame:
    """The pieces that hold a `word` which passes the test."""
    passing = words.filter(pl.col("word").is_in(list(filter(test, words["word"].unique()))))
    return pieces.join(passing, on="piece")
