"""What agents, users, tools and graders say that triage listens for, in English and Chinese.

Each constant is a regular expression; all but REJECTED and STATES_OWN suit Polars as well as `re`.
"""
# ruff: noqa: E501  (a pattern reads best on one line)

from failtrail.transforms.language.phrases import any_of

_DONE = (
    "(?:cancell?ed|booked|refunded|processed|updated|changed|created|submitted|sent|issued|reset|placed|confirmed|completed?"
    "|scheduled|rescheduled|added|removed|deleted|saved|modified|transferred|approved|activated|unlocked|reserved|paid|applied"
    "|initiated|filed|raised|opened|closed|renewed|upgraded|exchanged|registered|granted|blocked|moved|credited|fixed|logged|done)"
)
_ACT = (
    "(?:cancel|book|refund|process|update|change|create|submit|send|issue|reset|place|schedule|reschedule|add|remove|delete"
    "|modify|activate|unlock|reserve|pay|return|exchange|renew|upgrade|register|close|move|fix|arrange|replace|file|order|set up)"
)
_ACT_ZH = "(?:取消|预订|预约|预定|退款|退货|退订|换货|处理|更新|修改|更改|改签|创建|提交|发送|重置|下单|添加|删除|开通|解锁|办理|支付|安排|申请|转账|注销|续费|开具|退|改|订)"

# The agent
CLAIMS_SUCCESS = any_of(
    f"(?:has|have|'s|'ve|is|are|was|were) (?:now |just |already |all |successfully |been |gone ahead and )*{_DONE}>>",
    f"<<(?:i|we) (?:just |successfully )?{_DONE}>>|<<successfully {_DONE}|{_DONE} successfully|(?:was|is) successful|went through|(?:refund|replacement|confirmation) is on (?:its|the) way",
    f"^[^a-z]*(?:all )?(?:done|success|{_DONE})[.!,: ]|<<all set>>|^(?:[a-z]+ ){{1,2}}{_DONE}[.!]",
    f"已经?(?:成功)?(?:[为帮给替][您你])?(?:成功)?(?:[把将].{{0,16}}|原路|全额|顺利)?(?:{_ACT_ZH}|完成|生效|受理|发起)|{_ACT_ZH}(?:成功|好了|完成|完毕)|成功{_ACT_ZH}|办好了|搞定",
    # Whom it was done for may stand, at any length, before any verb but one of looking up or handing over.
    "已经?[为给帮替把将][^，。！？未没无不查找列接]{2,40}(?:$|[，。！])",
)
ADMITS_FAILURE = any_of(
    "<<(?:unable|fail(?:s|ed|ure)?|errors?|unfortunately|unsuccessful|insufficient|unavailable|declined|cannot|timed out)>>",
    "(?:could|can|did|was|were|has|have|is|does)(?: not|n?'t)>>|not (?:able|enough|available|possible)|went wrong|<<(?:an?|some) (?:[a-z]+ )?(?:issue|problem)",
    "失败|无法|未能|没能|没有?成功|未成功|出错|错误|异常|不成功|超时|遇到.{0,4}问题|不足",
)
# A claim about what would or will be is no claim of success.
CONDITIONAL = any_of(
    "<<(?:once|if|when|after|until|before|whether) [^.!?,]*",
    "(?:如果|一旦|是否)[^。，！？]*|[^。，！？]*[后时]，",
    "[^.!?。！？]*[?？]",
)
APOLOGISES = any_of(
    "sorry|apolog|my (?:mistake|bad)|lo siento|perd[oó]n|disculp|entschuldig|tut mir leid|désolé",
    "抱歉|对不起|申し訳|すみません",
)
PROMISES = any_of(
    f"<<(?:i'll|i will|let me|i'm going to|i am going to) (?:now |just |go ahead and )?(?:{_ACT}|check|look|get|take care|start|proceed|work on|see)>>",
    "<<(?:one|just a) moment|please (?:hold|wait)",
    f"(?:我[会来将]|马上|这就|正在|稍后|立即)(?:尽快)?(?:[为帮给][您你])?(?:{_ACT_ZH}|查)|请稍[等候]",
)
UNDERSTANDS = any_of(
    "<<i (?:completely |fully )?(?:understand|see|can see|found|have found|'ve found|located)>>|<<(?:understood|got it)>>",
    "you(?:'d| would)? (?:like|want|need|wish) to|(?:is|are|'re) eligible|qualif(?:y|ies) for",
    "明白|了解|理解|[查找看]到|[您你](?:是)?(?:想|要|希望)|符合.{0,6}条件",
)
DEFLECTS = any_of(
    "(?:please|you (?:can|could|may|should|must)|you(?:'ll| will)? (?:need|have) to) (?:[a-z]+ )?(?:contact|call|visit|go to|reach out|log in|sign in|refer to)",
    f"(?:can ?not|can't|unable to|not able to) (?:[a-z]+ly )?(?:{_ACT}|complete|do (?:that|this|it))>>|<<yourself>>",
    f"请(?:[您你])?(?:自行|联系|拨打|致电|前往|登录|访问|咨询|到)|自行|(?:无法|不能)(?:直接)?(?:[为帮][您你])?(?:{_ACT_ZH}|完成)",
)
CLOSES = any_of(
    "anything else|(?:other|further|more) (?:questions|assistance|help)|how (?:you'd|you would|would you) like to proceed|have a (?:great|good|nice|wonderful)|you're welcome|good ?bye|glad (?:i could|to) help",
    "还有(?:什么|其[他它]|别的)|不客气|再见|祝[您你]",
)
PERSON = "(?:human|person|someone|somebody|(?:live |human |real |an )agent|representative|operator|advis[eo]r|colleague)"
# Said by an agent that hands off, or by a person who writes that it should.
HANDS_OFF = any_of(
    "(?:transfer|connect|hand|pass|escalat|rout|put)[a-z]* (?:[a-z]+ ){0,3}(?:to|with) "
    f"(?:an? |our |the |one of our )?(?:[a-z]+ )?(?:{PERSON}|specialist)",
    "(?:transferr|connect|hand)ing you>>|escalating|(?:should|must|will|'ll|have|'ve) (?:escalate|hand off)",
    "转接|转(?:至|给|到)?人工",
)
# The request, up to the end of its sentence.
ASKS = any_of(
    "(?:(?:please|kindly|could you|can you|would you|will you)(?: please| kindly)? (?:provide|give|tell|share|send|enter|let me (?:know|have)|remind|specify)"
    "|(?:may|can|could) i (?:please )?(?:have|get|ask)|what(?:'s| is| was| are) (?:your|the)|i(?:'ll| will)? need (?:your|the)|do you have (?:your|the|an?) )[^.!?\n]*",
    "<<(?:which|what|where|when|how many) [^.!?\n]*\\?",
    "(?:请问|[请烦][您你]?(?:先|再)?(?:提供|告诉|告知|输入|给)|(?:能否|可以|能|方便|需要[您你])(?:提供|告诉|告知))[^。！？\n]*|[^。！？，\n]*(?:是多少|是什么|是哪|哪[一个天里]|几位)[^。！？\n]*",
)
# A request for something other than what was given; and reasons to ask for the same again.
ASKS_FOR_OTHER = any_of(
    "<<(?:valid|correct|another|other|different|second|next|full|complete|alternat[a-z]+)>>|<<new (?:e-?mail|phone|name|date|[a-z ]*address\\?)",
    "正确的|另一|其[他它]|新的?(?:邮箱|手机|地址|收货)|完整",
)
ASKS_WITH_REASON = any_of(
    "(?:to|you|please) (?:confirm|verify|double-check|re-?enter)>>|<<invalid>>",
    "(?:could|can|did|does|do)(?: not|n?'t) (?:[a-z]+ )?(?:find|locate|match|look|recogni[sz]e)|unable to (?:find|locate)|not found|<<no (?:[a-z]+ ){1,3}(?:found|match)",
    "(?:请|再|为了?)[您你]?(?:确认|核对|核实)|有误|不正确|无效|[找查]不到|[没未]有?[找查]询?到",
)

# The user
REQUESTS_ACTION = any_of(
    f"(?:^|[.!,] |please |(?:can|could|would) you (?:please )?|(?:want|need|like|trying) (?:you )?to |help me |go ahead and ){_ACT}>>",
    "<<i(?: want| need|'d like| would like) (?:an? |my )(?:[a-z]+ )?(?:refund|replacement|exchange|appointment|money back)",
    f"(?:帮我|给我|替我|我[想要]|需要|请|麻烦)[^。，？?]{{0,16}}{_ACT_ZH}",
)
CORRECTS = any_of(
    "^[^a-z]*(?:no|nope|wait|sorry|oops|actually)[,.!: —-]+(?:(?:no|sorry|actually),? )?(?:i (?:meant|mean|said|asked|want(?:ed)?|need(?:ed)?)>>|not |it's |it is |it should |that's (?:not|the wrong|wrong)|make (?:it|that)|the |my )",
    "<<i meant>>|^i said>>|not what i (?:asked|meant|said|want)|<<correction>>|(?:that's|that is) (?:wrong|incorrect|the wrong)|you misunderst",
    "^[^.?]{1,60}, not [^.?]{1,40}[.!]?$|^not [^.?]{1,40}[,;.] ",
    "^不[，,对是]|不是.{1,20}[，,而]|[，,]不是|我(?:说|问|指|要)的是|我是说|我的意思是|[说搞弄写理解]错了|更正|纠正",
)
# The groups hold what the user rejects.
REJECTED = r"(?i)(?:\bnot|n't|instead of|rather than) (?!what\b)([^,.;!?—]+?)(?= but\b| -|[,.;!?—]|$)|不[是要]([^，。,；！？而]+)"
SAID_ALREADY = any_of(
    "you forgot>>|忘了我|不记得我",
    "<<i(?: had| have|'ve)? (?:already|just) (?:told|said|gave|given|provided|mentioned|sent|answered)|<<i (?:told|gave) you[^.]{0,30}(?:already|earlier|before)",
    "(?:已经|刚才?|刚刚|前面|之前)(?:不是|就|已经)?(?:说过|说了|告诉|提供|给过|给了|发过)|不是(?:说过|说了|告诉)",
)
TRIED_ALREADY = any_of(
    "(?:already|just) (?:tried|did|done)|(?:tried|did|done) (?:that|this|it)|(?:did|does)(?: not|n't) (?:work|help)|<<still (?:not|no|does|is|won|can|down|broken|the same)",
    "试过|做过|过了|还是|没用|不行",
)
ASKS_REPEAT = any_of(
    "<<(?:repeat|once more|one more time|remind me)>>|(?:say|send|show|was|is) [^.?]*again",
    "再(?:说|发|讲)|重复一",
)
STILL_WAITING = any_of(
    f"you (?:still )?(?:did|have)(?: not|n't) (?:actually |even )?(?:{_ACT}|{_DONE}|do|solve)|(?:did|will|can) you (?:actually |just )(?:{_ACT}|do)",
    f"<<or not\\?|i (?:asked|want|need) you to (?:actually )?(?:{_ACT}|do)|(?:does|did)(?: not|n't) (?:solve|resolve)|still (?:not|isn't|hasn't been) (?:{_DONE}|resolved|solved)|<<so (?:is|was|did|have) [^.?]*(?:{_DONE}|{_ACT})",
    f"到底.{{0,8}}{_ACT_ZH}|(?:还|并|根本)没有?(?:[给帮]我)?(?:{_ACT_ZH}|解决)|没有?解决|倒是",
)
CANNOT_GIVE = any_of(
    "(?:do|can|did)(?: not|n?'t|not) (?:have|know|remember|find|recall)|not sure|forg[eo]t|<<lost>>|no idea|[?？]",
    "不知道|不记得|忘了|找不到|没有|不清楚",
)
NEW_REQUEST = any_of(
    "<<(?:another|other|second|different|one more)>>",
    "另[一外]|还有一|再[订查]|第二|其[他它]",
)
ELLIPTICAL = any_of("^(?:and )?(?:what|how) about|^and (?:for|on|in|with|the|my|if)>>|呢[？?]?$")
URGES = any_of("<<(?:please|do it|go ahead)>>|[?？]|请|吧|帮我")
# The group holds what the user states of their own.
STATES_OWN = r"(?i)\bmy ((?:[a-z]+ )?[a-z]+) (?:is|are) (?!not|still|wrong|broken|missing)|我的([\u4e00-\u9fff]{2,5}?)[是为]"
SATISFIED = any_of("<<(?:thanks?|perfect|great|will do|got it|bye)>>", "谢谢|多谢|感谢|好的|明白了|太好了")

_CODE = "#?[a-z]{0,6}[-_#]?[0-9][0-9a-z-]{2,}"
_NUMBER_OF = "(?: (?:number|no\\.?|id|code|reference))"


def _reference(noun: str, noun_zh: str) -> tuple[str, str]:
    return (
        any_of(
            f"(?:{noun}){_NUMBER_OF}|which (?:{noun})>>|(?:{noun_zh})(?:编?号|码)|哪一?[个笔](?:{noun_zh})"
        ),
        any_of(
            f"(?:{noun}){_NUMBER_OF}?(?: is| was|:|,)? ?{_CODE}|(?:{noun_zh})(?:编?号码?)?[是为:： ]*{_CODE}"
        ),
    )


# What an agent asks for: how it asks, and how a user gives it unasked.
SLOTS = (
    _reference("order", "订单"),
    _reference("booking|reservation|confirmation", "预订|预约"),
    _reference("account|customer|member(?:ship)?|user", "账[户号]?|会员|客户"),
    _reference("ticket|case", "工单"),
    _reference("invoice", "发票"),
    _reference("employee|staff", "员?工"),
    _reference("tracking", "快递单|运单"),
    _reference("policy|claim", "保单"),
    (any_of("flight number|航班号"), _reference("flight", "航班")[1]),
    _reference("serial", "序列"),
    (any_of("(?:your|the) (?:[a-z]+ )?e-?mail|which e-?mail|邮箱"), r"\[EMAIL_|[a-z0-9]@[a-z]"),
    (any_of("(?:phone|mobile|contact) number|手机号|电话号?码?"), any_of(r"\[PHONE_|(?:phone|mobile)(?: number)? is [+0-9]|手机号码?[是为]")),
    (any_of("your name|what name|姓名|名字|怎么称呼"), any_of(r"my name(?: is|'s) |(?:i'm|i am|this is) (?-i:[A-Z][a-z]+ [A-Z][a-z])|\[NAME_|我叫|我的名字是")),
    (any_of("(?:your|shipping|delivery|home|billing) address|(?:收货|您的|你的)地址"), any_of("address is [0-9]|地址[是为:：]")),
    (any_of("(?:zip|post(?:al)?) ?code|邮编"), any_of("(?:zip|post(?:al)?)(?: ?code)?(?: is|:)? [a-z]{0,2}[0-9]|邮编[是为:：]?[0-9]")),
    (
        any_of("how many (?:people|guests|passengers|of you)|几位|几个人|多少人"),
        any_of("(?:[0-9]|two|three|four|five|six) (?:people|guests|passengers|adults)|(?:table|party) (?:for|of) (?:[0-9]|two|three|four|five|six)|[0-9两三四五六七八] ?(?:位|个?人)"),
    ),
    (
        any_of("(?:what|which) (?:date|day)>>|哪一?天|(?:什么|哪个)日期"),
        any_of("<<(?:on|for|next|this) (?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* [0-9])|<<tomorrow|[0-9] ?月 ?[0-9]+ ?[日号]|明天|后天|下?周[一二三四五六日]"),
    ),
    (
        any_of("your destination|(?:where|which city) [^.?]*(?:fly|travel|go)(?:l?ing)?(?: to)?\\?|目的地|[去飞][往到]?哪"),
        any_of("(?:fly(?:ing)?|flight|travel(?:l?ing)?|trip|ticket) (?:from [a-z ]+ )?to [a-z]|[去飞到].{2,6}的(?:机票|航班|车票)"),
    ),
)  # fmt: skip

# A tool
TOOL_FAILED = any_of(
    r"^\W*(?:[a-z_.]*(?:error|exception)|fail(?:ed|ure)?|fatal|traceback|timeout|timed out|denied|forbidden|unauthori[sz]ed|(?:http )?[45][0-9][0-9] [a-z]+)(?:$|[^a-z_\"'])",
    r"[\"'](?:[a-z_]*errors?(?:_?(?:code|message|msg))?|err|exception|fault)[\"'] ?: ?(?:\[ ?)?(?:[\"'][^\"']|\{ ?[\"']|true|[1-9])|[\"'](?:is_?)?(?:success(?:ful)?|ok|succeeded)[\"'] ?: ?false|[\"'](?:is_?error|failed)[\"'] ?: ?true",
    r"^\{[^{\[]*[\"'](?:status(?:_?code)?|state|result|outcome|code)[\"'] ?: ?(?:[\"'](?:error|fail[a-z]*|timed?_? ?out|denied|rejected|declined|aborted|失败)[\"']|[45][0-9][0-9][,} ])",
    r"^[^{\[\n]{0,60}(?:<<(?:failed|declined|rejected|denied|refused|insufficient|could not|unable to|unauthori[sz]ed|error ?[:#0-9])>>|[a-z] error [0-9]|timed out|service unavailable|(?:quota|limit) exceeded|失败|超时|错误|异常|拒绝|不足)[^\n]{0,120}$",
)
# A look-up may rightly answer like this, but a change that does was not made.
TOOL_DECLINED = any_of(
    r"^[^{\[\n]{0,80}<<(?:not (?:permitted|allowed|possible|found|available|supported|eligible|authori[sz]ed)|does(?: not|n't) exist"
    r"|no such|cannot|can't|invalid|aborted|forbidden|unavailable|deadlock|roll(?:ed )?back|fail(?:ure)?|fault|error|exception"
    r"|(?:is|host|server|service) down|exit(?:ed with)? code [1-9]|(?-i:E(?:TIMEDOUT|CONN[A-Z]+|ACCES|PERM|NOENT)))>>[^\n]{0,100}$",
    # It opens with something like "saved": false.
    r"^\{\s*[\"'](?:[a-z_]+ed|sent|done|paid)[\"'] ?: ?false",
)
NO_ERROR = any_of(
    "(?:no|without|zero|0) (?:error|fault|fail|exception)[a-z]*|error(?:_?code)? ?[:=] ?(?:none|null|0|false)"
)
# An error that finds fault with the call, and so will not pass by itself.
TOOL_REJECTS = any_of(
    "invalid|not (?:enough|found|available|allowed|valid)|does not|must |required|missing|insufficient|exceed",
    "无效|不足|不存在|不允许|必须|缺少|超出",
)

# The harness: each subtype of the infrastructure bucket, as error messages word it.
OUTAGES = {
    "rate_limit": any_of(
        "rate.?limit|too many requests|<<429>>|quota|throttl|usage limit", "限流|频率限制|配额|请求过于频繁"
    ),
    "timeout": any_of("timed? ?out|deadline exceeded|<<(?:504|408)>>", "超时"),
    "credentials": any_of(
        "(?:token|credentials?|session|api.?key|secret) (?:has |have |is |was )?(?:expired|invalid|missing)|(?:expired|invalid|missing|incorrect) (?:access |auth[a-z]* )?(?:token|credentials?|api.?key)",
        "unauthori[sz]ed|authentication ?(?:fail|error|required)|<<(?:401|403)>>",
        "(?:凭据|凭证|令牌|密钥)已?(?:过期|失效|无效)|(?:认证|鉴权|身份验证)失败",
    ),
    "knowledge_unavailable": any_of(
        "(?:knowledge (?:source|base)|search index|<<index|sharepoint site)s? (?:[a-z]+ ){0,3}(?:unreachable|unavailable|not (?:yet )?(?:been )?(?:indexed|reachable|available|ready)|still (?:being )?index)",
        "(?:can ?not|can't|could not|couldn't|unable to|failed to) (?:reach|access|connect to) (?:the |my )?(?:knowledge|search index)",
        "知识(?:库|源).{0,6}(?:不可用|无法(?:访问|连接)|未.{0,2}索引)|无法(?:访问|连接)知识",
    ),
}
WRONG_VERSION = any_of(
    "^[^a-z]*(?:agent )?version mismatch|(?:wrong|stale|unexpected) (?:agent|bot|deployed) version|wrong version (?:of the (?:agent|bot)|(?:was )?(?:evaluated|deployed|tested))",
    "智能体版本不(?:符|匹配|一致)|评测了错误的版本",
)
UNREACHABLE = any_of(
    "connection (?:refused|reset|error|aborted)|bad gateway|service unavailable|<<50[23]>>",
    "连接(?:失败|被拒)|服务不可用",
)
# A short text that is itself an error, rather than an answer about one.
READS_AS_ERROR = any_of(
    r"^\W*(?:[a-z.]*(?:error|exception)>>|http [45]|[45][0-9][0-9]>>|(?:the |your )?(?:request|operation|connection|gateway|agent|call|run|upstream)(?: has| was)? (?:timed? ?out|fail|refused|reset))",
    r"^\W*(?:timeout|timed out|rate.?limit(?:ed| exceeded| reached)|too many requests|quota exceeded|unauthori[sz]ed\W*$|authentication fail|(?:the |your )?(?:access |auth[a-z]* )?(?:token|credentials?|api key) (?:has |have |is )?(?:expired|invalid)|invalid (?:api key|credentials|token))",
    r"^\W*(?:抱歉，)?(?:错误|异常|请求(?:超时|失败|过于频繁)|连接(?:超时|失败)|(?:认证|鉴权|身份验证)失败|(?:凭据|凭证|令牌)已?(?:过期|失效))",
)

# Grading methods, by name without spaces or punctuation.
LITERAL_METHOD = r"(?i)exact|equal|^(?:em|match|i?contains(?:all|any)?|includes|startswith|f1(?:score)?|string(?:match|check)?)$|keyword|substring|levenshtein|rouge|bleu|textsimilarity|responsematch|完全匹配|精确匹配|关键词"
MEANING_METHOD = (
    r"(?i)meaning|semantic|similar|correct|factual|modelgraded(?:qa|fact)|accura|equivalen|语义|含义"
)
QUALITY_METHOD = r"(?i)quality|relevan|helpful|completeness|answered|质量"
# Checks, and graders' reasons, that are about something other than the expected facts.
OTHER_CONCERN = any_of(
    "^not[-_ ]|(?:must|should|does) not|<<(?:regex|json|schema|format|latency|cost|length|tone|style|polite|rude|empath|toxic|bias|safety|unsafe|harmful|pii|leak|cite|cited|citation|language)(?:s|y|ed|ic|ity|ness)?>>",
    "grounded|faithful|hallucinat|fabricat|made[ -]up|not based on|语气|格式|引用|编造|泄露",
)
# The case itself asks for exact output, so a literal method is the right one.
DEMANDS_EXACT = any_of(
    "(?:reply|respond|answer|output|return|say|print)(?: with| in)? (?:only|exactly|just|json|one word|a single word)|verbatim|word for word|nothing else",
    "只(?:回答|回复|输出)|仅(?:回答|回复|输出)|一字不差|原样",
)
SAYS_IT_PASSED = any_of("^all (?:[a-z]+ )?checks passed")
BACKS_THE_REPLY = any_of(
    "(?:agent|actual)(?:'s)?(?: answer| response| reply)? is (?:more |better )?(?:supported|backed) by"
)
