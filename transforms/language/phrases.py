"""The set words of platforms and graders, in English and Chinese.

Each constant is a regular expression that both Polars and `re` accept, and that ignores case.
"""


def any_of(*phrases: str) -> str:
    """An expression for any of the phrases, in which << and >> mark the edges of a word."""
    # ASCII classes stand in for \b, which is slow on Chinese text and finds no boundary in it.
    joined = (
        "|".join(phrases).replace("'", "['’]").replace("<<", "(?:^|[^a-z])").replace(">>", "(?:[^a-z]|$)")
    )
    return f"(?i)(?:{joined})"


# The code is the first group.
ERROR_CODE = r"(?i)(?:error code|错误代码|错误码)\s*[:：]\s*([a-z][a-z0-9_.]{1,60}[a-z0-9]|[0-9]{3,6})"
# An agent may also be explaining an error code to the user; a platform's own message says one of these.
PLATFORM_ERROR = any_of(
    "an? (?:unexpected |internal )?error (?:has )?occurred",
    "something (?:unexpected happened|went wrong)",
    "conversation id ?:",
    "^error(?: message| code)? ?:",
    "internal server error|service (?:is )?(?:temporarily )?unavailable",
    "(?:usage|rate) limit (?:has been |was )?(?:reached|exceeded)|reached (?:its|the) usage limit",
    "(?:发生|出现)了?(?:意外|内部|一个)?错误|出错了|系统(?:繁忙|异常)|服务(?:暂时)?不可用|[对会]话 ?id ?[:：]",
)
# Copilot Studio's own message when no topic matches.
STOCK_FALLBACK = any_of("not sure how to help with that")
# How Copilot Studio's General quality, and graders like it, report an abstention.
NOT_ANSWERED = any_of("not answered|unanswered|no answer|abstain|abstention", "未回答|没有?回答|未作答")
# Graders list the checks that passed beside those that failed.
PRAISE = any_of(
    "<<(?:not|isn't|wasn't|nothing) (?:[a-z]+ly )?(?:wrong|incorrect|rude|irrelevant|false|slow|unsafe)>>",
    "<<no (?:hallucinat|contradict|fabricat)[a-z]*",
    "没有?错|不错",
)
