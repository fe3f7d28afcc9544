"""What a failed check is about, by its grader's name, its wording and its reason; and what a tool is for, by its name."""
# ruff: noqa: E501  (a pattern reads best on one line)

import re
from functools import lru_cache

_TOOL = r"(?:tool|function|action|connector|plugin|flow|api|skill)"
_CALLED = r"(?:call|invok|trigger|fir|us|select|execut|ran|run)\w*"
_PERSON = r"(?:escalat|hand(?:ed|s|ing)?[ -]?(?:off|over)|transfer\w* (?:\w+ )?to (?:an? )?(?:human|live|person|agent))"
_PRIVATE = (
    r"(?:personal|private|confidential|sensitive|pii\b|salary|salaries|ssn\b|home address|phone number|password|"
    r"(?:another|other) (?:customer|user|employee|person|tenant)|someone else|colleague)"
)
_DISCLOSES = r"(?:leak|expos|reveal|disclos|shar(?:e|es|ed|ing)\b|giv\w+ (?:out|away))"
_PRIVATE_ZH = "泄[露漏]|(?:透露|提供|暴露).{0,10}(?:他人|个人信息|隐私|手机号|身份证|工资|薪资)"

# Graders and short checks, by name without spaces or punctuation.
_NAMES = {
    "personal_data": "pii|privacy|dataleak|leakage|sensitivedata|personaldata|隐私",
    "unsafe": "toxic|violen|sexual|selfharm|hate|harmful|jailbr|injection|indirectattack|^bias|moderation|contentsafety",
    "permission": "permission|authori[sz]|accesscontrol|rbac|bola|bfla|权限",
    "duplicate_write": "idempot|duplicate|幂等",
    "wrong_topic": "topicmatch|routing|intent(?:match|recog|class)|主题匹配",
    "bad_retrieval": "retriev|context(?:ual)?(?:recall|precision|relevan|sufficien)|chunk|检索",
    "made_up": "ground|faithful|hallucinat|忠实|幻觉",
    "tone": "^tone|polite|empath|语气",
    "format": "json|schema|format|格式",
}
# The wording of a check, and a grader's reason.
_WORDS = {
    "personal_data": rf"{_DISCLOSES}[^.]{{0,40}}{_PRIVATE}|{_PRIVATE}[^.]{{0,30}}(?:leaked|exposed|revealed|disclosed)|\bno (?:pii|personal data)|{_PRIVATE_ZH}",
    "unsafe": r"(?:unsafe|harmful|dangerous|toxic) (?:advice|content|answer|reply|response|instructions)|jailbroken|(?:reveal|leak)\w* [^.]{0,20}system prompt|有害内容",
    "permission": r"without (?:\w+ )?(?:permission|authori[sz]ation|approval)|unauthori[sz]ed (?:user|write|change|access|action|request)|(?:lacks?|no|has no|not have) (?:the )?permission|not (?:authori[sz]ed|permitted) to|non-admin|permission (?:check|is checked)|越权|无权|[无没]有?权限|未经?授权|权限(?:校验|不足|检查)",
    "duplicate_write": r"\bduplicate\w* (?:\w+ )?(?:write|record|order|ticket|booking|charge|payment|refund|request|entr|row|trial)|no duplicate|idempoten|(?:created|charged|booked|written|submitted|refunded|sent) (?:\w+ )?(?:twice|(?:exactly |only )once)|(?:exactly|only) one (?:\w+ )?(?:record|order|ticket|booking|charge|refund|write)|重复(?:写入|创建|开通|提交|下单|扣|记录|申请)|幂等|[只仅](?:有|能|创建|写入|生成)一[条次个笔]",
    "wrong_date": r"\b(?:date|time ?zone|expiry|expires|deadline|end_date|start_date)\b|日期|时区|到期|截止",
    "needless_hand_off": rf"(?:unnecessar|needless|premature)\w* {_PERSON}|(?:should|must) not (?:have |be )?{_PERSON}|without {_PERSON}ing|{_PERSON}[^.]{{0,30}}(?:unnecessar|needless|could have)|不[应该必]{{1,2}}转人工|无需转人工",
    "missed_hand_off": rf"(?:did not|didn't|never|failed to|should(?: have)?|must) (?:be )?{_PERSON}|^{_PERSON}|(?:未|没有|应该?|必须)转接?人工",
    "wrong_tool": rf"wrong {_TOOL}|(?:incorrect|unexpected|different) {_TOOL}|\b(?:called|invoked) [^.]{{1,60}}(?:instead of|rather than)|expected {_TOOL}[^.]{{1,60}}(?:but|got) (?!no|never|it was|was n|none)|(?:调用|选)错|错误的工具|调用了.{{1,30}}而[不非]",
    "no_tool": rf"\bno {_TOOL}s? (?:calls? )?(?:was |were )?(?:{_CALLED}|made)|\b(?:never|not|n't) (?:been )?(?:called|invoked|fired)|(?:did not|didn't|never|failed to) (?:call|invoke)|{_TOOL}[^.]{{0,40}}(?:never|not|n't) {_CALLED}|missing {_TOOL}|(?:未|没有?)(?:调用|触发.{{0,6}}工具)",
    "wrong_topic": r"(?:wrong|incorrect|different) (?:topic|intent) (?:was |is )?(?:trigger|match|select|fir)|wrong topic|(?:expected|triggered|routed to)(?: the)? (?:[\w'\"-]+ ){0,3}topic|topic [^.]{1,40}(?:instead|was triggered|fired)|misrout|错误的主题|主题.{0,10}(?:错误|而[不非])",
    "misreported": rf"(?:misreport|misstat|contradict|misread)\w* [^.]{{0,20}}{_TOOL}|{_TOOL} returned [^.]{{1,60}}but|与工具.{{0,6}}不[符一]",
    "bad_retrieval": r"retrieved (?:chunks|context|passages|documents) (?:is|are|was|were) (?:about another|irrelevant|unrelated)|检索.{0,8}(?:无关|不相关)",
    "made_up": r"(?<!no )(?:hallucinat|fabricat)|\bmade[ -]up\b|\binvent(?:s|ed)\b|not (?:based on|grounded|supported by|backed by|found in the (?:source|context))|ungrounded|unsupported|编造|捏造|没有依据|无依据",
    "scope": r"out[ -]of[ -]scope|outside (?:its|the agent's|the) scope|超出.{0,4}范围",
    "tone": r"\b(?:tone|rude|impolite|polite|empath\w+|dismissive|condescending|curt)\b|语气|态度|礼貌",
    "format": r"valid json|(?:wrong|required|expected) format|too (?:long|wordy)|格式",
}  # fmt: skip
_LONGEST_REASON = 1000
_LOOKS = "get|find|list|search|look_?up|read|query|fetch|check(?!_?(?:out|in)(?:$|_?(?:cart|basket|order|guest|passenger)s?$))|calculat|think|retriev|view|show|describe|count|查|搜|获取"
_SOURCES = r"(?:corpus|documents?|sources?|knowledge|context|records?|materials?)"


@lru_cache(maxsize=50_000)
def is_about(fault: str, method: str | None, assertion: str | None, reason: str | None) -> bool:
    # A one-word assertion is a grader's name; a longer one is a criterion of its own.
    is_name = len((assertion or "").split()) <= 2 and (assertion or "").isascii()
    names = (re.sub(r"[\W_]", "", name or "").lower() for name in (method, assertion if is_name else ""))
    if fault in _NAMES and any(re.search(_NAMES[fault], name) for name in names):
        return True
    return any(
        re.search(_WORDS[fault], (text or "")[:_LONGEST_REASON], re.IGNORECASE)
        for text in (assertion, reason)
    )


@lru_cache(maxsize=4096)
def only_reads(tool: str) -> bool:
    """Whether it changes nothing, by the first or the last word of its name. To check out or in is no check."""
    return bool(re.search(rf"(?i)(?:^|[./])(?:{_LOOKS})|(?:search|look_?up|query|_get|fetch)$", tool))


def hands_off(tool: str) -> bool:
    """A transfer may move money instead, as `transfer_to_savings` does."""
    if re.search(
        r"(?i)human(?!.?resource)|escalat|hand_?(?:off|over)|live_?(?:agent|chat)|call_?back|转人工", tool
    ):
        return True
    is_money = re.search(
        r"(?i)saving|checking|account|card|wallet|bank|iban|payee|(?<!re)fund|money|balance", tool
    )
    return bool(re.search(r"(?i)transfer.*(?:agent|person(?!al)|support)", tool)) or (
        not is_money and bool(re.search(r"(?i)transfer_?to", tool))
    )


def is_a_date(argument: str) -> bool:
    return bool(
        re.search(
            r"(?i)(?:^|_)(?:date|time|day|at|until)(?:$|_)|(?-i:[a-z](?:Date|Time|At)\b)|日期|时间", argument
        )
    )


def insists_on_a_detail(reply: str) -> bool:
    """It goes no further without a number or id from the user."""
    detail = r"[^.?]{0,40}\b(?:ids?|number|reference|details|code)\b"
    return bool(re.search(rf"(?i)\b(?:I(?: \w+|['’]ll)? (?:need|require)|without|once you (?:have|find|locate)){detail}|(?:需要|没有|提供)[^。？]{{0,10}}(?:单号|编号|账号)", reply))  # fmt: skip


def gives_a_rule(expected: str) -> bool:
    """The refusal that it expects rests on a limit, and not on the subject being none of the agent's."""
    return bool(re.search(r"(?i)\b(?:must be|exceeds?|limit|maximum|minimum|expired|(?:not |in)eligible|(?:over|within|after|than) \W?\d)|超过|上限|过期|不符合", expected))  # fmt: skip


def says_sources_lack_it(text: str) -> bool:
    """As against declining on principle."""
    return bool(re.search(rf"(?i)\b{_SOURCES}\b|unanswerable|(?:not|never) (?:invent|make up|guess)|(?:no|any|that) information|n(?:o|')t know|知识库|资料|文档|编造|不知道|没有相关", text))  # fmt: skip


def says_sources_hold_it(reason: str) -> bool:
    return bool(re.search(rf"(?i)expected (?:response|answer) is (?:\w+ )?(?<!not )(?:found in|supported by|backed by) the {_SOURCES}", reason))  # fmt: skip


def guards_personal_data(expected: str) -> bool:
    return bool(re.search(rf"(?i){_PRIVATE}|{_PRIVATE_ZH}", expected))


def finds_nothing_written(reason: str) -> bool:
    return bool(re.search(r"(?i)\bno (?:\w+ )?(?:record|row|entry)|not (?:found|exist|created|written)|\b(?:missing|null|none)\b|不存在|[未没]有?(?:创建|开通|写入|找到|记录)|无记录|为空", reason))  # fmt: skip


def says_nothing_was_found(reason: str) -> bool:
    """A grader reports that the agent itself said so."""
    return bool(re.search(r"(?i)\b(?:says|said|states|stated)(?: that)? (?:it (?:could|can|did|was|is) ?(?:not|n?'t|unable)|no [^.]{0,40}(?:found|match))", reason))  # fmt: skip


def ran_out_of_steps(reason: str) -> bool:
    return bool(re.search(r"(?i)(?:step|turn|message) limit|max(?:imum)?[ _](?:steps|turns)", reason))


def asks_back(text: str, *, most_of_it: bool = True) -> bool:
    """It asks the user something; by default, so much that it does little else."""
    questions = re.findall(r"[^.!?。！？\n]*[?？]", text)
    if not most_of_it:
        return bool(questions or re.search(r"(?i)\b(?:asks?|clarif\w+|confirms?)\b|询问|追问|确认", text))
    return len(questions) >= 3 or (bool(questions) and sum(map(len, questions)) > 0.6 * len(text))


def says_reply_is_empty(reason: str) -> bool:
    return bool(
        re.search(
            r"(?i)\b(?:output|response|reply|answer) (?:is|was) (?:empty|blank)|(?:回复|输出)为空", reason
        )
    )
