"""How services and graders say that they broke. Each constant suits `re`, Polars and DuckDB."""
# ruff: noqa: E501  (a pattern reads best on one line)

from failtrail.transforms.language.phrases import any_of

# A reply that is an error from its first word, however long. An answer about an error starts otherwise.
ERROR_REPLY = any_of(
    r"""^\s*\[?\s*\{[^{}\[]{0,200}["\x27](?:error(?:_?(?:code|message))?["\x27]\s*:\s*(?:["\x27][^"\x27]|\{\s*["\x27]|true|[1-9])|status_?code["\x27]\s*:\s*["\x27]?(?:429|5[0-9][0-9]))""",
    r"^\W*(?:[a-z_.]*(?:error|exception)(?: code| message)?\]? ?[:(：]|(?:api|http|server|request)(?: call)? (?:error|failed)(?: ?[:(]| with|\W*$| [45][0-9][0-9])|traceback \(most recent)",
    r"^\W*(?:http(?:/[0-9.]+)? ?[45][0-9][0-9](?: ?[:(-]|\W*$)|(?:http(?:/[0-9.]+)? ?)?(?:[45][0-9][0-9]\W{1,3})?(?:too many requests|internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time-?out)(?:\s*[:.(<,\n-]|\W*$)|[45][0-9][0-9] (?:client error|server error|unauthori[sz]ed\W*$|forbidden\W*$))",
    r"^\W*(?:rate limit (?:reached|exceeded)|(?:the )?request timed out|you exceeded your current quota|requests to the [^\n]{0,200}have exceeded [a-z]+ rate limit)",
    r"^\W*(?:sorry, )?(?:an? (?:unexpected |internal )?error (?:has )?occurred|something (?:unexpected happened|went wrong))(?:[.!:]|\W*$| while)",
    r"^[^\n]{0,200}\s*error code ?: ?[a-z0-9_.]+\W+conversation id",
    r"^\s*(?:<!doctype html>\s*)?<html[^\x00]{0,300}<title>\s*(?:429|5[0-9][0-9])",
    "^(?:抱歉[，,])?(?:错误(?:代?码)?[:：]|请求(?:超时|失败|过于频繁)|系统(?:繁忙|异常)|服务(?:暂时)?不可用|服务器(?:内部)?错误)",
)
# An expected answer that asks for an error.
ABOUT_ERRORS = any_of("error|exception|错误|报错|出错")
# As store.is_error_reply takes them.
ERROR_PATTERNS = {"error_reply": ERROR_REPLY, "about_errors": ABOUT_ERRORS}

_GRADER = "(?:grader|grading|judge|evaluator|scorer|metric|rubric|llm-rubric|evaluation (?:llm|model)|评分器|评判模型|评估器)"
# A grader's reason that reports its own failure, and says nothing of the reply.
BROKEN_GRADER = any_of(
    r"^\W*(?:api (?:call )?error|error (?:calling|in|from|running|during|while (?:calling|running)) (?:the )?(?:[a-z-]+ )?(?:"
    + _GRADER
    + "|assertion|evaluation))",
    r"^\W*(?:could not|couldn't|failed to|unable to|cannot|error) (?:extract|pars(?:e|ing)|decod(?:e|ing)|read|perform|run|get)[^.\n]{0,40}"
    + _GRADER,
    r"^\W*(?:the )?(?:[a-z-]+ )?"
    + _GRADER
    + "(?: model| call| request| provider)? (?:produced (?:a )?malformed|(?:returned|gave|outputted) (?:an? )?(?:no |invalid|malformed|empty|unparse?able)|(?:has )?(?:crashed|timed out|errored|threw|raised)|(?:error|exception) ?:|failed (?:with|to (?:run|respond|return|parse|produce|load))|(?:is |was )?(?:unavailable|rate.?limited))",
    r"^\W*(?:(?:python|ruby|javascript) (?:code|script) execution failed|custom function (?:threw|must return)|error running (?:python|ruby) script|webhook error|invalid regex pattern|(?:moderation|embedding|classification|similarity) (?:api )?(?:error|provider)[^.\n]{0,20}(?::|failed))",
    r"^\W*(?:grade not found in model output|error parsing output|no embedding (?:found|returned)|evaluation failed (?:due to|with|because of) (?:an? )?(?:[a-z]+ )?(?:error|exception|timeout))",
    r"^\W*(?:openai|anthropic|litellm|azure)\.[a-z_.]*(?:error|exception) ?:[^\n]{0,200}" + _GRADER,
    "^" + _GRADER + "(?:调用)?(?:失败|出错|超时|异常|返回了?(?:无效|空))",
)
