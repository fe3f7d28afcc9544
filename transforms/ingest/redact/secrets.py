"""Keys, passwords, PINs, cookies and webhook addresses."""

import re

from failtrail.transforms.ingest.redact.kinds import IS, Kind, as_it_is

_TOKEN_PREFIX = (
    r"sk-|pk-lf-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|lsv2_|AIza|ATATT"
    r"|whsec_|shpat_|gsk_|xai-|ya29\.|SG\.[A-Za-z0-9_-]{16,}\."
)
_TOKEN = (
    r"BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
    rf"|(?:{_TOKEN_PREFIX})[A-Za-z0-9_=-]{{16,}}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{2,}\.[A-Za-z0-9_-]*"
)
_WEBHOOK = (
    r"hooks\.slack\.com/[a-z]+/|discord(?:app)?\.com/api/webhooks/|\.office\.com/webhook(?:b2)?/"
    r"|hooks\.zapier\.com/hooks/|api\.telegram\.org/bot|/bot/v2/hook/|/webhooks?/|hook\.[a-z0-9.]+/"
)
_COOKIE = (
    r"(?i-u:sess(?:ion)?[_.-]?(?:id|key|token)?|\bsid|auth|csrf[a-z]*|xsrf[a-z-]*|cookies?|remember[_a-z]*)="
)
_PASSWORD_NAME = (
    r"(?:(?i-u:pass(?:word|wd|wort|phrase|code)|pwd|\bpw|kennwort|mot de passe|\bsenha|wachtwoord|\bclave)"
    r"|[Cc]ontraseña|[Hh]asło|[Ll]ösenord|[Пп]ароль|密码|密碼|口令|パスワード|비밀번호)"
)
_SECRET_NAME = r"(?:(?i-u:secret|token|(?:api|access|account|secret|subscription)[ _-]?key)|密钥)"
_CODE_NAME = (
    r"(?:(?i-u:\b(?:pin|otp|cvv2?|cvc|tan|2fa|mfa)(?:[ _](?:code|number))?|passcode|password|my code"
    r"|(?:verification|security|one[ -]time|login|sms|auth[a-z]*|access|door|gate|backup|recovery|digit)[ _]code"
    r"|code (?:you |i |they |that )*(?:sent|texted|got|received)(?: me)?)|[验驗][证證][码碼]|校验码"
    r"|动态码|安全码|密[码碼])"
)
_CHARACTER = "A-Za-z0-9!#$%*@^_~+/=\\-"
_SECRET = f"[{_CHARACTER}][{_CHARACTER}.]{{4,}}[{_CHARACTER}]"
_PASSWORD = (
    r"[[^\s\"'\\,;.?\p{Han}\p{P}][!#%&*@_/(){}<\[\]-]](?:[^\s\"\\\p{Han}，。；]*[^\s\"'\\,;.?\p{Han}，。；])?"
)
_WORDS = re.compile(r"(?:[^\W\d_][a-zß-ÿа-я]*(?:['’/-][a-z]+)*|[A-Z]+)[.!?:)]*")
# What people say of a password, as against the password itself.
_DESCRIBES = re.compile(
    r"(?:\w+(?:ed|ing|ly|ble|less|ive)|(?:in|un)?(?:correct|valid|secure|known|safe|changed)|wrong|right|fine|ok(?:ay)?"
    r"|weak|strong|long|short|lost|gone|stolen|forgotten|reset|empty|blank|broken|bad|good|old|new|due|hidden|set"
    r"|sent|null|none|true|false|string|mandatory|optional|necessary|different|same|this|that|what|it|not|now|no"
    r"|temporary|private|confidential|visible|case-\w+|falsch|abgelaufen|ungültig|incorrect[ae]|expiré|\W+)\W*",
    re.IGNORECASE,
)
_ENDS_CLAUSE = re.compile(r"\Z|[.,;!\n\"'\\，。]| (?:and|but|so|if|pl)")

HINTS = (
    r"[A-Za-z0-9_+/=-]{20}",
    rf"-----BEGIN|://[^ /]*@|hook|{_COOKIE}|(?i-u:cookie)[\\\"']*:"
    rf"|(?:{_PASSWORD_NAME}|{_SECRET_NAME})(?:{IS}| for | to | ?[!-~]*[0-9])|{_CODE_NAME}[^0-9]{{0,16}}[0-9]{{3}}"
    r"|[0-9]{4} is (?:my|your|the) ",
)


def _token(before: str, value: str, after: str) -> str | None:
    """A link's words, such as sk-returns-and-refunds, are no key."""
    return (
        None
        if re.fullmatch(r"(?:[a-z]{1,14}[_-]|[0-9]{1,4}[_-])+(?:[a-z]{1,14}|[0-9]{1,4})", value)
        else value
    )


def _secret(before: str, value: str, after: str) -> str | None:
    """After "token:" may come a sentence, or a count; a secret has a digit, a symbol or inner capitals."""
    return None if _WORDS.fullmatch(value) or (value.isdigit() and len(value) < 12) else value


def _password(before: str, value: str, after: str) -> str | None:
    """A plain word is a password if it ends its clause and is not said of passwords."""
    if len(value) < 4 or _DESCRIBES.fullmatch(value) or re.match(r"\[[A-Z]+_|https?:|[0-9]+-[0-9]+$", value):
        return None
    return value if not _WORDS.fullmatch(value) or _ENDS_CLAUSE.match(after) else None


def _mixed(before: str, value: str, after: str) -> str | None:
    """With no colon to announce it, a secret mixes letters and digits."""
    return (
        value
        if len(value) > 5 and re.search("[0-9]", value) and re.search("[A-Za-z]", value) and "[" not in value
        else None
    )


def _code(before: str, value: str, after: str) -> str | None:
    return None if re.match(r"[0-9A-Za-z]|[.,/-][0-9]| ?(?:times|char|days)", after) else value


_OF_WHAT = r"(?: (?i-u:for|to|on) (?:[A-Za-z-]+ ){0,2}[A-Za-z-]+)?"

KINDS = (
    Kind("KEY", rf"[0-9]{{4,8}} is (?:my|your|the) {_CODE_NAME}", as_it_is),
    Kind("KEY", _TOKEN, _token, lead=r"\\[nrt]|(?-u:\b)"),
    Kind("KEY", r"[A-Za-z0-9._~+/=-]{20,}", _secret, lead=r"(?i-u:bearer|basic) +"),
    Kind("KEY", r"[^\s:/@\"\[]+:[^\s/@\"]+@", as_it_is, lead="://"),
    Kind("KEY", r"[A-Za-z0-9@:/_-]{16,}", lambda *found: _token(*found) and _mixed(*found), lead=_WEBHOOK),
    Kind(
        "KEY",
        r"[\w.-]+=[^\s;\"'\\]+(?:; ?[\w.-]+=[^\s;\"'\\]+)*",
        as_it_is,
        lead=r"(?i-u:cookie)[\\\"']*: ?[\\\"']*",
    ),
    Kind("KEY", r"[A-Za-z0-9%:._+/=-]{11,}[A-Za-z0-9=]", _secret, lead=_COOKIE),
    Kind(
        "KEY",
        r"[^\"\\\[][^\"\\]{3,}",
        lambda b, v, a: None if _DESCRIBES.fullmatch(v) else v,
        lead=rf"{_PASSWORD_NAME}(?:\\*\" ?: ?| is )\\*\"",
    ),
    Kind("KEY", _PASSWORD, _password, lead=_PASSWORD_NAME + rf"(?:{_OF_WHAT}{IS}| to [\"']?)"),
    Kind("KEY", _SECRET, _secret, lead=_SECRET_NAME + IS),
    Kind("KEY", _PASSWORD, _mixed, lead=f"{_PASSWORD_NAME} |密[码碼]"),
    Kind("KEY", r"[A-Za-z0-9%_+/=-]{20,}", _mixed, lead=f"{_SECRET_NAME} ?|[?&](?:sig|key)="),
    Kind(
        "KEY",
        r"[0-9]{3}[ -][0-9]{3}|[0-9]{3,8}",
        _code,
        lead=rf"{_CODE_NAME}(?:{_OF_WHAT}{IS}| to | ?\(?)",
        spreads=True,
    ),
)
