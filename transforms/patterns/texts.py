"""The words that say what an item is about, without what surrounds them."""

import polars as pl

from failtrail.model.hashing import keyed_hash
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language.kinds import PLAIN, Listener
from failtrail.transforms.language.routing import is_english

_FEW_WORDS, _IDLE = 4, 0.3
# About as much as the encoders read.
MAX_CHARACTERS = 500
_READ_CHARACTERS = 4000

_MARKUP = r"(?is)<(style|head)\b.*?</(style|head)>|</?[a-z][a-z0-9]*(\s[^<>]*=[^<>]*)?\s*/?>|&nbsp;"
# Everything from one of these lines on is quoted mail or a signature.
_TAIL = (
    r"(?i)\n[ \t]*("
    r"on [^\n]{5,120}\n?[^\n]{0,80}wrote:|-{2,} ?(original message|原始邮件)|_{8,}|--[ \t]*\n"
    r"|(from|发件人)[:：][^\n]*\n[ \t]*(sent|date|to|subject|发送时间|日期|收件人)[:：]"
    r"|在[^\n]{5,80}写道[:：]"
    r"|sent from my |get outlook for |发自我的"
    r"|(this|the information in this) (e-?mail|message)[^\n]{0,80}confidential"
    r"|((with )?(best|kind|warm|warmest|many|thanks (and|&)) )?(regards|wishes|thanks)[ \t,.!]*\n"
    r"|(best|cheers|sincerely|yours( \w+)?|thank you( \w+ much)?"
    r"|thanks? (you )?(in advance|again|a lot))[ \t,.!]*\n"
    r"|(此致|祝好|顺祝商祺|谢谢|多谢|感谢)[ \t，。！,!]*\n"
    r")(?s:.*)"
)
_SIGN_OFF = (
    r"(?i)([.?!。？！])\s*("
    r"((best|kind|warm) regards|regards,|sincerely,|cheers,|sent from my )(?s:.{0,200})"
    r"|((many )?thanks|thank you)( (so|very) much| a lot| in advance)?( for (your|the|any) help)?"
    r"[ .!]*(,(?-i:( [A-Z]\w*\.?){1,3}))?|(谢谢|多谢|感谢)[你您]?[。！!]*"
    r")\s*$"
)
_GREETING = (
    r"(?im)^[ \t]*("
    r"(hi|hello|hey|dear|greetings|good (morning|afternoon|evening|day))"
    r"(( [\w.'-]+){1,3}[ \t]*[,:!]?[ \t]*$|( (there|all|team|everyone|(customer )?support( team)?|sir|madam)"
    r"|(?-i: [A-Z][a-z]+))?[ \t]*[,:!.]+|[ \t]*$| there )"
    r"|(i )?hope (you('re| are)|this (e-?mail |message )?finds you|all is) (doing )?well[,.!]*"
    r"|((尊敬|亲爱)的[^\n，：,:]{1,10}[，：,:]"
    r"|(客服|各位|大家)?(你好|您好|[早上下晚][上午]好)[，：！。,:! ]+)"
    r")"
)
_NOT_THE_SUBJECT = (
    r"(?im)^((re|fwd?|回复|转发)[:：] *)+|https?://\S+"
    # Order numbers and the like. Short numbers stay, since they name errors, years and versions.
    r"|\(?(?-u:\b)ref(erence)?[ :#.]+[a-z-]*[0-9][a-z0-9-]*\)?|#[0-9]+"
    r"|(?-u:\b)[a-z-]{0,4}[0-9]{5,}[a-z0-9-]*"
)
_FIGURE = r"(?i)((?:error|code|status|http|错误码?|代码|报错)[ :：#-]{0,2}[0-9]+)|[0-9]+(?:[.,/:-][0-9]+)*"
# A question, then a headed list of filters or form fields.
_FIELDS_AFTER_QUESTION = r"([?？])\s*\n[^\n]{0,60}[:：][ \t]*(\n[ \t]*[-*•][^\n:：]{1,40}[:：][^\n]*)+\s*$"

_FILLER_WORDS = (
    "yes|yeah|yep|yup|no|nope|ok|okay|sure|please|pls|thanks|thank|you|hi|hello|hey|bye|goodbye|right|correct"
    "|fine|great|good|go|ahead|continue|do|does|did|it|that|this|that's|it's|is|was|not|didn't|doesn't|don't"
    "|isn't|you're|are|still|again|wrong|useless|helpful|helping|help|work|working|what|i|i'd|asked|meant|said"
    "|me|a|an|the|to|with|can|could|may|want|wanna|need|would|like|let|just|now|get|give|put|through|talk"
    "|speak|chat|connect|transfer|escalate|real|live|actual|human|being|person|agent|someone|somebody|else"
    "|representative|rep|operator|advisor|customer|service|support|so|much|very|all|never|mind|and|but|one"
    "|confirm|proceed|sounds|exactly|really|instead|already|tried|understand|[0-9]{1,2}"
)
_FILLER_CHINESE = (
    "是的?|对的?|好的?|嗯|哦|行|可以|不是?|没有?|没用|谢谢|"
    "[你您]好?|再见|请|帮|给|我|要|想|转接?|找|接|联系"
    "|人工|真人|客服|服务|一下|还是|确认|继续|吧|啊|吗|了|呀"
)
_THIN = rf"(?i)^[\W_]*(({_FILLER_WORDS})([\W_]+|$)|({_FILLER_CHINESE})[\W_]*)*$"


def own_words(text: pl.Expr) -> pl.Expr:
    """A message without its markup, greeting, signature and quoted mail."""
    return (
        text.str.head(_READ_CHARACTERS)
        .str.replace_all(r"(?i)\r\n?|<br\s*/?>|</(p|div)>", "\n")
        .str.replace_all(_MARKUP, " ")
        .str.replace_all(_GREETING, "")
        .str.strip_chars()
        .add("\n")
        .str.replace(_TAIL, "")
        .str.replace(_SIGN_OFF, "$1")
        .str.replace_all(r"(?m)^[ \t]*>.*", "")
        .str.strip_chars()
    )


def says_nothing(text: pl.Expr) -> pl.Expr:
    """True for no text, and for a turn such as "yes" or "talk to a person"."""
    return text.str.replace_all("’", "'", literal=True).str.contains(_THIN).fill_null(True)


def subject_words(text: pl.Expr) -> pl.Expr:
    """What is embedded: one line, with nothing that only tells one sender from another. Null if empty."""
    return _one_line(
        own_words(text).str.replace(_FIELDS_AFTER_QUESTION, "$1").str.replace_all(_NOT_THE_SUBJECT, " ")
    )


def _one_line(text: pl.Expr) -> pl.Expr:
    line = text.str.replace_all(rf"{MARK}|[\p{{Cc}}\p{{Cf}}]", " ").str.replace_all(r"\s\s+|[^\S ]", " ")
    return line.str.head(MAX_CHARACTERS).str.strip_chars().str.replace(r"^[\W_]*$", "").replace("", None)


def choose_text(items: pl.DataFrame, turns: pl.DataFrame) -> pl.Series:
    """The first that says something of `question`, the user's earlier `turns` (item_id, position,
    content) and `comment`. Failing that, the message as it is, since "talk to a person" can recur too.
    """
    earlier = (
        turns.with_columns(earlier=subject_words(pl.col("content")))
        .filter(~says_nothing(pl.col("earlier")))
        .group_by("item_id")
        .agg(pl.col("earlier").sort_by("position").last())
    )
    is_thin = says_nothing(pl.col("question"))
    options = items.join(earlier, on="item_id", how="left", maintain_order="left").select(
        "earlier",
        question=pl.when(~is_thin).then("question"),
        comment=subject_words(pl.when(is_thin).then("comment")),
        message=_one_line(pl.when(is_thin).then("user_message")),
    )
    telling_comment = pl.when(~says_nothing(pl.col("comment"))).then("comment")
    return options.select(text=pl.coalesce("question", "earlier", telling_comment, "message")).to_series()


def text_ids(texts: pl.Series) -> pl.Series:
    """Texts that differ only in case or in their figures share an id, unless a figure names an error."""
    return wording_ids(texts.str.replace_all(_FIGURE, "${1}0"))


def wording_ids(texts: pl.Series) -> pl.Series:
    # Without a key, so that the same texts give the same patterns in any workspace.
    return keyed_hash(texts.str.to_lowercase(), "").alias("text_id")


def telling_questions(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows whose `question` has a subject, with its `text` and whether that is `in_english`."""
    worded = rows.with_columns(text=subject_words(pl.col("question"))).filter(~says_nothing(pl.col("text")))
    return worded.with_columns(in_english=is_english(pl.col("text")))


def have_no_subject(texts: pl.Series, listener: Listener) -> pl.Series:
    """True for a greeting, a fragment, or a few words that are only about the chat. A request for a person has one."""
    words = texts.str.count_matches(r"\p{Han}{1,2}|[\p{L}--\p{Han}]+(?:['’]\p{L}+)?")
    is_short = words <= _FEW_WORDS
    kinds = listener.kinds("users", texts.filter(is_short))
    is_idle = kinds[PLAIN] + kinds["wants_person"] < _IDLE
    return is_short.clone().scatter(is_short.arg_true(), is_idle) | (texts.str.len_bytes() < 3)
