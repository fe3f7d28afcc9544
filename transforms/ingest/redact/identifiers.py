"""Birth dates, and national, licence and bank numbers: by the words before them, or by their check digits."""

import re
from functools import partial
from importlib import import_module

from failtrail.transforms.ingest.redact.kinds import IS, Kind, is_reference, stands_alone

_NATIONAL = (
    r"(?i-u:passport|licen[cs]e[ _]?(?:number|no|plate)|driv(?:er'?s?|ing)[ _]?licen[cs]e|national[ _]?(?:insurance|id)"
    r"|social[ _]insurance|tax[ _-]?(?:id|file|payer|code|number)|id[ _]card|identity[ _](?:card|number)|medicare"
    r"|personnummer|steuer-?id|steuernummer|codice fiscale|reisepass|ausweis|pasaporte|passeport|emirates id"
    r"|\b(?:nino|nhs|aadhaa?r|cpf|dni|nie|nif|bsn|pesel|curp|nric|hkid|tfn|ppsn?|itin|utr|cnic|rut|cpr|ird))"
    r"|(?-u:\b)(?:NI|SIN|PAN|DL|TIN)|(?i-u:\bni (?:number|no)|\bmy (?:sin|pan|social|id number))|[Ss]écurité sociale"
    r"|身份[证證]|[护護]照|驾驶证|驾照|社保卡?|通行证|マイナンバー|주민등록번호"
)
_BANK = (
    r"(?i-u:bank[ _]?account|(?:account|acct|a/c)[ _]?(?:number|no|num|#)|(?:checking|savings|current) account"
    r"|sort[ _]?code|routing|\b(?:bsb|aba|clabe|ifsc)|kontonummer|transit[ _]number)|银行[账帐][号户]|卡号|[账帐]号"
)
_THEN = rf"(?:[ _]?(?i-u:number|num|no\.?|nr\.?|id|card)|[号號][码碼]?)*(?:{IS}|,? ?#? ?)"
_NUMBER = (
    r"(?i-u:[a-z]{2}(?: [0-9]{2}){3} [a-d]\b)"
    r"|(?:[A-Za-z]{1,5}[0-9]|[A-Z]{1,5}[ -][0-9]|[0-9])(?:[A-Za-z0-9]|[ ./-][0-9]|-[A-Z])+(?: [A-D](?-u:\b))?"
)
_BIRTH = (
    r"(?:(?i-u:\bborn|\bd\.?o\.?b\.?|date[ _]?of[ _]?birth|birth[ _]?(?:date|day)|\bbday|geburtsdatum|geboren"
    r"|nacimiento|naissance|nascimento|nascita|geboortedatum)|née? le|nací el|出生(?:日期|年月日?|于)?"
    r"|生日|生于|生年月日)"
    rf"(?: \([A-Za-z/]+\))?(?:{IS}|,? ?)(?i-u:(?:on|am|op|the) )*"
)
_MONTH = r"(?i-u:jan|feb|mar|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = "[0-3]?[0-9](?:st|nd|rd|th)?"
_DATE = (
    r"[0-9]{1,4}[./ -][0-9]{1,2}[./ -][0-9]{1,4}|[0-9]{8}|(?:[0-9]{2,4}年)?[0-9]{1,2}月[0-9]{1,2}[日号]?"
    rf"|{_DAY}\.?[ -](?:of |de )?\p{{L}}{{3,10}},?[ -](?:de )?[0-9]{{4}}"
    rf"|{_DAY} (?:of )?{_MONTH}(?: '?[0-9]{{2}}(?-u:\b))?"
    rf"|{_MONTH} {_DAY}(?-u:\b)(?:,? [0-9]{{4}})?|[0-3]?[0-9]/[0-3]?[0-9](?-u:\b)"
)
# Shapes that tell a number without any word before it, and the module of stdnum that checks each.
_CHECKED = {
    "br.cpf": r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}",
    "ca.sin": r"[0-9]{3}-[0-9]{3}-[0-9]{3}|[0-9]{3} [0-9]{3} [0-9]{3}",
    "ch.ssn": r"756\.[0-9]{4}\.[0-9]{4}\.[0-9]{2}",
    "cl.rut": r"[0-9]{1,2}\.[0-9]{3}\.[0-9]{3}-[0-9Kk]",
    "be.nn": r"[0-9]{2}\.[0-9]{2}\.[0-9]{2}-[0-9]{3}\.[0-9]{2}",
    "es.dni": r"[0-9]{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?[0-9]{7}-?[A-Z]",
    "fi.hetu": r"[0-9]{6}[A-][0-9]{3}[0-9A-Y]",
    "fr.nir": r"[12] ?[0-9]{2} ?[01][0-9] ?[0-9][0-9AB] ?[0-9]{3} ?[0-9]{3} ?[0-9]{2}",
    "in_.aadhaar": r"[2-9][0-9]{3} [0-9]{4} [0-9]{4}",
    "in_.pan": r"[A-Z]{5}[0-9]{4}[A-Z]",
    "it.codicefiscale": r"[A-Z]{6}[0-9]{2}[A-Z][0-9]{2}[A-Z][0-9]{3}[A-Z]",
    "kr.rrn": r"[0-9]{6}-[1-8][0-9]{6}",
    "mx.curp": r"[A-Z]{4}[0-9]{6}[HM][A-Z]{5}[0-9A-Z][0-9]",
    "se.personnummer": r"(?:19|20)?[0-9]{6}-[0-9]{4}",
}
# British insurance and licence numbers, and Singapore's and Hong Kong's cards, which stdnum does not have.
_UNCHECKED = (
    r"[A-CEGHJ-PR-TW-Z]{2} ?[0-9]{2} ?[0-9]{2} ?[0-9]{2} ?[A-D]|[A-Z9]{5}[0-9]{6}[A-Z9]{2}[0-9][A-Z]{2}"
    r"|[STFG][0-9]{7}[A-Z]|[A-Z]{1,2}[0-9]{6}\([0-9A]\)"
)
_SHAPES = "|".join(sorted([*_CHECKED.values(), _UNCHECKED], key=len, reverse=True))

HINTS = (rf"(?:{_NATIONAL}|{_BANK}|{_BIRTH})[^0-9]*[0-9]", _SHAPES)


def _compact(value: str) -> str:
    return re.sub(r"[\W_]", "", value).upper()


def _named(fewest_digits: int, before: str, value: str, after: str) -> str | None:
    return _compact(value) if sum(map(str.isdigit, value)) >= fewest_digits else None


def _checked(before: str, value: str, after: str) -> str | None:
    is_part = re.search(r"[0-9] \Z", before) or re.match(" [0-9]{3}", after)
    if is_part or not stands_alone(before, after) or is_reference(before):
        return None
    modules = (
        import_module(f"stdnum.{name}") for name, shape in _CHECKED.items() if re.fullmatch(shape, value)
    )
    return (
        _compact(value)
        if re.fullmatch(_UNCHECKED, value) or any(m.is_valid(value) for m in modules)
        else None
    )


KINDS = (
    Kind("DOB", _DATE, lambda before, value, after: value.casefold(), lead=_BIRTH, spreads=True),
    Kind("ID", _SHAPES, _checked),
    Kind("ID", _NUMBER, partial(_named, 5), lead=f"(?:{_NATIONAL}){_THEN}", spreads=True),
    Kind("ACCOUNT", _NUMBER, partial(_named, 6), lead=f"(?:{_BANK}){_THEN}", spreads=True),
)
