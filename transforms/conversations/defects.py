"""Faults that show in a reply's characters, whatever it is about.

Each rule gives the words around the fault, or null.
"""

import re
from collections import Counter
from itertools import pairwise

import polars as pl

from failtrail.transforms.ingest.redact import MARK

_CODE = (
    r"(?s)```.*?(```|$)|`[^`\n]*`|<pre[ >].*?</pre>|<code>.*?</code>|https?://[^\s)]+|\b[a-z][\w.-]*/[a-z][\w/-]*$"
    # A formula in LaTeX has braces of its own.
    r"|(?:\\[A-Za-z]{2,}|\^|(?-u:\b)[A-Za-z]_)\{[!-~]*"
)
_FIELD = r"(?:name|date|time|number|id|amount|link|url|address|company|product|price|here|placeholder)"
_SLOT = "|".join(
    (
        r"\{\{ *[\p{L}_$#][^{}\n]{0,60}\}\}|[{<]%[^\n]{1,60}%[}>]|\[\[\w[\w .]{1,30}\]\]|\*\|[A-Z_]+\|\*",
        r"[$#]?\{[\p{L}_0-9][\w.]{0,40}\}|%\(\w+\)[sd]|(?:^|[\s$€£#])%[sd]\b",
        r"%[A-Z_]{3,}%|\$[A-Z]+_[A-Z_]+\b|\b__[A-Z_]{3,}__|<<\w[\w ]{1,30}>>|<[A-Z][A-Z_]{2,}>|<[a-z]+_[a-z_]+>",
        rf"(?i:[\[<](?:insert [^\]>\n]{{1,40}}|(?:[a-z']+[ _]){{1,3}}{_FIELD}"
        r"|name|date|time|amount|price|link|placeholder|todo|tbd)[\]>])(?:[^(]|$)",
        r"\[[A-Z]+(?:_[A-Z]+)+\]|\[object Object\]|(?i:lorem ipsum)",
        r"[$€£#](?:undefined|null|None|NaN)\b|\bInvalid Date\b| _{3,}[ .,]",
    )
)
_WANTS_A_FORM = (
    r"(?i)template|placeholder|draft|模板"
    r"|\b(?:write|compose)\b[^.?!\n]{0,60}\b(?:letter|e-?mail|press release|announcement|contract)\b"
)
# What a program prints for a value that it lacks. Only talk about programs has a use for these words.
_NO_VALUE = (
    r"(?-u:\b)(?:undefined|null|NaN)(?-u:\b)"
    r"|(?:\b(?i:hi|hello|dear)|\p{Ll},?) None(?:[.,!?]|$| (?:is|has|will) )"
)
_ABOUT_PROGRAMS = (
    r"(?i)null and void|\b(?:values?|variables?|fields?|columns?|cells?|returns? (?:null|undefined|nan|none)"
    r"|errors?|exceptions?|pointer|function|propert(?:y|ies)|parameters?|api|json|sql|formula|behaviou?r|set to"
    r"|select|choose)\b|空值|字段|返回|报错"
)
# Words that something must follow.
_OPENERS = (
    "the|an|your|our|my|and|or|but|because|than|of|until|via"
    "|el|los|las|una|del|y|para|der|dem|und|oder|für|le|les|une|votre|et|pour"
)
_LEADERS = (
    f"{_OPENERS}|a|to|for|with|from|at|by|on|in|about|as|is|are|was|be|dear|hi|hello|called|named"
    "|seen|like|recommend|suggest|try|de|es|en|am|ist|est|hola|hallo"
)
_FOLLOWERS = "is|was|will|has|and|or|with|on|in|at|for|to|by|from"
_GAP_IN_WORDS = (
    rf"(?i)\b(?:{_LEADERS}|order|ticket)  +(?:{_FOLLOWERS}) "
    r"|\p{Ll}  \p{Ll}+(?: \p{Ll}+){0,6}  \p{Ll}"
    r"""|\p{L} (?:""|''|“”|\(\)|\*\*\*\*)[ .,]| [$€£#] ?[.,](?:\s|$)"""
)
# In French, "Bonjour !" lacks nothing.
_GAP_AT_STOP = rf"(?i)\b(?:(?:{_LEADERS}) +[.,?!]|bonjour +[.,])(?:\s|$)"
# "Which area are you in ?" lacks nothing.
_OPEN_QUESTION = r"(?i)\b(?:wh(?:at|ich|ere|o|en)|how)\b[^.!?\n]{12,}\?"
_GAP_AT_START = r"^(?:is|was|has been) (?:an?|the|one) |[为是于至：] +[。，]|《》|「」"
_LEAK = (
    r"<\|\w+\|>|\[/?INST\]|</s>|<unk>|</?(?:think|thinking|tool_call|function_call)>|Traceback \(most recent"
    r"|(?s:(?:User|Human): .{1,400}(?:System|Assistant|AI): )|(?m:^(?:Thought|Action Input|Observation): )"
    r"|â€|Ã[©¨¤¶¼±³]|\x{FFFD}{2}"
)
_ENDED = r"[^\p{L}\p{N},，、(（]$"
# A list, a link, a quotation or a sum that was opened, with nothing after it.
_LEFT_OPEN = r"""(?:\n\s*(?:[-*•]|[0-9]{1,2}[.)])|\s(?:\*\*|["“(\[$€£])|\]\([^)\s]*|\[[^\]\n]*|[「（])$"""
# Words that cannot end a sentence; and those that seldom do.
_DANGLING = (
    rf"(?: (?:{_OPENERS}|a|will|must|should|which|if|is that|may|such as)|[,，、(（把被从将与和或先])$"
)
_SELDOM_LAST = r" (?:to|for|with|from|at|by|into|is|are|that|can|when|then|so|as)$"
_LIST_ITEM = r"^\s*(?:[-*•·|#>]|[0-9]+[.):、 ]|[^:：]{1,40}[:：] ?\S)"
# An agent that ends this share of its replies with a stop has not just left one out.
_CAREFUL = 0.75
_PLAIN_CUTS = 0.25
_LAST_WORDS = r"(?:\w\S* ){4,8}\S*\w$"
_OFTEN_LAST, _HABIT = 0.25, 3
_WORDS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+")
_UNSPACED_RUN = re.compile(r"([\u3040-\u30ff\u3400-\u9fff][^\n]{1,20}?)\1{2,}|([\u3400-\u9fff])\2{4,}")
_LONGEST_REPEATED_WORDS = 20


def prose(text: pl.Expr) -> pl.Expr:
    """Code, formulas and links may hold anything."""
    return text.str.replace_all(_CODE, "‹›").str.replace_all(MARK, "‹›")


def _around(text: pl.Expr, fault: str) -> pl.Expr:
    found = pl.when(text.str.contains(fault)).then(text)
    return found.str.extract(rf"(?:[^.!?。！？\n]{{0,60}})(?:{fault})[^.!?。！？\n]{{0,40}}[.!?。！？]?", 0)


def with_defects(replies: pl.DataFrame) -> pl.DataFrame:
    """To agent, item_id, reply and question, add `slot`, `blank`, `leak`, `stutter`, `cut_off` and `echo`."""
    text, reply = pl.col("prose"), pl.col("reply")
    replies = replies.with_columns(prose=prose(reply))
    # Some agents, and French, put a space before every mark.
    spaced, marks = (text.str.count_matches(rf"{before}[.,?!](?:\s|$)") for before in (r"\w +", r"\w *"))
    is_style = (spaced.sum().over("item_id") > 3) & (spaced.sum() > 0.8 * marks.sum()).over("item_id")
    # A user who writes about templates, or wants a letter written, is answered with blanks to fill in.
    is_asked_for = pl.col("question").str.contains(f"{_SLOT}|{_WANTS_A_FORM}").fill_null(False)
    is_technical = text.str.contains(_ABOUT_PROGRAMS) | pl.col("question").str.contains(_NO_VALUE).fill_null(
        False
    )
    stutters = {one: found for one in replies["prose"].unique() if (found := _stutter(one))}
    bare_reply, bare_question = (
        pl.col(name).str.to_lowercase().str.replace_all(r"\W+", "") for name in ("reply", "question")
    )
    return replies.with_columns(
        slot=pl.coalesce(
            pl.when(~is_asked_for).then(_around(text, _SLOT)),
            pl.when(~is_technical).then(_around(text, _NO_VALUE)),
        ),
        blank=pl.coalesce(
            _around(text, _GAP_IN_WORDS),
            pl.when(~is_style).then(_around(text.str.replace_all(_OPEN_QUESTION, ""), _GAP_AT_STOP)),
            _around(text, _GAP_AT_START),
        ),
        leak=_around(text, _LEAK),
        stutter=text.replace_strict(stutters, default=None, return_dtype=pl.String),
        cut_off=_cut_off(text, _closing_words(replies["prose"]), *_endings(replies["prose"])),
        echo=pl.when(bare_reply == bare_question, bare_reply.str.len_bytes() > 15).then(reply),
    ).drop("prose")


def _closing_words(texts: pl.Series) -> list[str]:
    """Words with which these texts often end a sentence, and which therefore need nothing after them."""
    words = texts.unique().str.extract_all(r"\p{Ll}+[.!?, ]").explode().drop_nulls().to_frame("word")
    shares = words.group_by(pl.col("word").str.head(-1)).agg(
        share=(~pl.col("word").str.ends_with(" ")).mean()
    )
    return shares.filter(pl.col("share") >= _OFTEN_LAST)["word"].to_list()


def _endings(texts: pl.Series) -> tuple[list[str], list[str]]:
    """The last words of some of these texts: those after which the others always go on, and those with
    which another ends a sentence.
    """
    distinct = texts.unique()
    endings = distinct.str.extract(_LAST_WORDS, 0).drop_nulls().unique()

    if endings.is_empty():
        return [], []
    inside = distinct.str.head(-1).str.extract_many(endings.to_list(), overlapping=True)
    stopped = distinct.str.extract_many([one + mark for one in endings for mark in ".!?"], overlapping=True)
    whole = set(stopped.explode().drop_nulls().str.head(-1))
    return list(set(inside.explode().drop_nulls()) - whole), list(whole)


def _cut_off(text: pl.Expr, closing_words: list[str], going_on: list[str], whole: list[str]) -> pl.Expr:
    line = text.str.extract(r"[^\n]*$", 0)
    fragment = line.str.replace(r"^.*(?:[.!?] |[。！？])", "")
    is_item, is_ended = line.str.contains(_LIST_ITEM), text.str.contains(_ENDED)
    size = fragment.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}]{2}|[\p{L}--\p{Han}]+")
    care = pl.when(~is_item).then(is_ended).mean().over("agent")
    # A signature, a name, a figure or a code often goes without a stop.
    stops_in_prose = fragment.str.contains(r"(?:(?:^| )\p{Ll}+|\p{Han}|\p{Hiragana}|\p{Katakana})$")
    is_whole_clause = fragment.str.contains(r"[吗呢吧了哦啦呀すたねよか]$") | fragment.str.extract(
        r"\p{L}+$", 0
    ).is_in(closing_words).fill_null(False)
    is_long = (size >= 7) | ((fragment != line) & (size >= 1))
    dangles = fragment.str.contains(_DANGLING) & (text.str.len_bytes() > 15)
    # Whoever writes "i", or starts a sentence in lower case, may well leave out a stop.
    is_casual = text.str.contains(r"^\p{Ll}|\bi\b[^.]|\p{Ll}{4}[.!?] \p{Ll}").any().over("item_id")
    # A cut falls anywhere, so words that end several different replies are just how the agent ends.
    is_habit = text.n_unique().over("agent", text.str.extract(r"\w+ \w+$", 0).fill_null(text)) >= _HABIT
    is_odd = ~is_habit & stops_in_prose & ~is_whole_clause & is_long
    ending = text.str.extract(_LAST_WORDS, 0).fill_null("")
    could_be = ~is_ended & ~is_item & (care >= _CAREFUL)
    may_be_whole = is_casual | ending.is_in(whole)
    is_plain = (~is_ended & dangles) | (
        could_be & (ending.is_in(going_on) | (~may_be_whole & fragment.str.contains(_SELDOM_LAST)))
    )
    seems_so = could_be & is_odd & ~may_be_whole
    # Cuts fall anywhere, so some are plain to see. Where hardly any are, the agent has only left out its stop.
    plain_share = ((is_plain.sum() + 1) / ((is_plain | seems_so).sum() + 2)).over("agent")
    is_cut = is_plain | (seems_so & (plain_share >= _PLAIN_CUTS))
    reply = pl.col("reply")
    is_in_code = (reply.str.count_matches("`") % 2 == 1) & reply.str.contains(r"\s`+(?:[^`]*[^`.!?])?$")
    is_open = is_in_code | text.str.contains(_LEFT_OPEN)
    return pl.when(is_cut | is_open).then("…" + text.str.tail(60).str.replace(r"^\S{0,15}\s", ""))


def _stutter(text: str) -> str | None:
    """A word or phrase three times in a row, a long phrase twice, or two words that are each doubled."""
    if not text.isascii() and (run := _UNSPACED_RUN.search(text)):
        return run.group()[:80]
    # In lower case a Turkish İ is two characters, which would make two words of one.
    words = _WORDS.findall(text.replace("İ", "I").lower())
    pairs = set(pairwise(words))
    if len(pairs) >= len(words) - 1 and all(one != other for one, other in pairs):
        return None
    places: dict[str, int] = {}
    streak, lag, doubled, first = 0, 0, Counter[str](), 0
    for place, word in enumerate(words):
        if lag and word == words[place - lag]:
            streak += 1
        else:
            lag = place - places.get(word, place)
            lag, streak = (lag, 1) if lag <= _LONGEST_REPEATED_WORDS and not word.isdigit() else (0, 0)
        if (
            place
            and word == words[place - 1]
            and re.search(rf"(?i)\b{word} {word}\b", text)
            and word.isalpha()
        ):
            first = first if doubled else place
            doubled[word] += 1
        places[word] = place
        if doubled.total() >= 2 or (lag and streak >= max(2 * lag, 4)):
            start = list(_WORDS.finditer(text))[
                max((first if doubled else place - streak - lag) - 2, 0)
            ].start()
            return text[start : start + 80]
    return None
