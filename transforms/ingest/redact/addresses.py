"""Postal addresses. A street, flat or postcode anchors one, and it extends over the town and country beside it.

A town or country on its own stays: it is often the subject, and it points to nobody.
"""

import re
from functools import cache

from failtrail.transforms.language.stopwords import ENGLISH

_STREETS = "street|st|str|road|rd|avenue|ave|lane|ln|boulevard|blvd|crescent|terrace|parkway|pkwy|highway|hwy"
# These are ordinary words too, so they need a capital, or words before them that announce an address.
_PLACES = (
    "drive|dr|close|court|ct|place|pl|way|square|sq|gardens?|grove|circle|cir|trail|row|walk|mews|parade|hill"
    "|heights|plaza|loop|alley|pike|turnpike|crossing|quay|wharf|rise|green|park|broadway|circuit|esplanade"
)
_FIRST_WORDS = (
    "rue|avenue|av|avda|avenida|boulevard|bd|chemin|allée|impasse|quai|calle|carrera|carrer|paseo|plaza|camino|rua"
    "|travessa|praça|alameda|estrada|viale|piazza|corso|vicolo|strada|ul|ulica|aleja|jalan|jl|ул|улица|проспект"
    "|οδός|λεωφόρος"
)
_ENDINGS = (
    "stra(?:ss|ß)e|str|gasse|weg|platz|allee|damm|ufer|straat|laan|gracht|plein|kade|dreef|gatan?|vägen|gränd"
    "|vej|gade|stræde|veien|vegen|vei|katu|kuja|ntie|vegur|braut|stræti"
)
_LAST_WORDS = (
    "stra(?:ss|ß)e|platz|allee|(?-i:Weg)|utca|útja|út|tér|körút|krt|rkp|tee|tänav|iela|caddesi|cad|sokak|sok"
)
_UNITS = r"apt|apartment|suite|ste|flat|unit|floor|building|bldg|room"
_ANNOUNCING = (
    r"address(?:es)?(?: is| was| to| with|:)|(?:live[sd]?|living|resides?|located|staying) (?:at|on|in)"
    r"|(?:moved?|moving|(?:ship|deliver|sen[dt]|mail|post|return)(?:ped|ed)?(?: it| them| this)?) (?:to"
    r"|at)|my (?:new )?place is"
    r"|(?:meet|pick|drop)s? (?:me|you|us) (?:up |off )?at|adresse(?: ist| est|:)|dirección(?: es|:)|vivo en|wohne in"
)
_POSTCODE = (
    r"[A-PR-UWYZ][A-HK-Y]?[0-9][0-9A-Z]? [0-9][ABD-HJLNP-UW-Z]{2}|[ABCEGHJ-NPRSTVXY][0-9][A-Z] [0-9][A-Z][0-9]"
    r"|[ADF]PO A[AEP] [0-9]{5}"
)
_STATES = (
    "A[LKZR]|C[AOT]|D[EC]|FL|GA|HI|I[LNA]|K[SY]|LA|M[EDAINSOT]|N[EVHJMYCD]|O[HKR]|PA|RI|S[CD]|T[NX]|UT"
    "|V[TA]|W[AVIY]"
)

HINTS = (
    rf"[0-9][A-Za-z]?,? (?:[^ ]+ ){{1,4}}(?i-u:{_STREETS}|{_PLACES})(?-u:\b)",
    rf"(?i:(?:^|[^a-z])(?:{_FIRST_WORDS})\.? )|Via \p{{Lu}}|Via d|(?i:{_ENDINGS}| (?:{_LAST_WORDS}))\.? [0-9]"
    rf"|(?i-u:\b(?:{_UNITS}|box))\.? #?[0-9]|(?i:{_ANNOUNCING})[^.?!]*(?:[0-9]|Street|Road|Avenue|Lane)"
    rf"|{_POSTCODE}|, (?:{_STATES}) [0-9]{{5}}|(?i-u:zip|post(?:al)? ?code)[^0-9]*[0-9]|邮编|[地住]址|住所|住在"
    r"|[路街道巷弄村][0-9一二三四五六七八九十]+[号號弄]|[0-9](?:号楼|[栋幢室]|单元|丁目)",
)

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏͰ-ӿḀ-ỿ"
_CAPITAL = "".join(letter for letter in map(chr, range(0x500)) if letter.isupper())
_START = rf"(?:(?<![{_LETTER}0-9_\\$£€#])|(?<=\\n))"
_END = rf"(?![{_LETTER}0-9_])"
_WORD = rf"[{_LETTER}][{_LETTER}'’-]{{0,40}}"
_NOT_OF_A_STREET = ENGLISH | {
    *"minute minutes min hour hours day days week weeks month months year years mile miles km star stars".split(),
    *"gb tb usb hard disk flash google test times way".split(),
    *"thanks regards please hi hello order sent article section chapter".split(),
}
_UNLESS_PLAIN = rf"(?!(?i:{'|'.join(sorted(_NOT_OF_A_STREET))}){_END})"
_PROPER = rf"{_UNLESS_PLAIN}[{_CAPITAL}][{_LETTER}'’-]{{0,40}}"
_ANY = rf"{_UNLESS_PLAIN}{_WORD}"
_ORDINAL = "[0-9]{1,3}(?:st|nd|rd|th)"
_NUMBER = rf"(?<![0-9][.,:])[0-9]{{1,6}}[A-Za-z]?(?:[/-][0-9]{{1,4}})?{_END}(?![.,:][0-9]|%)"
_JOINER = "(?:de|del|della|dei|degli|di|da|do|dos|das|du|des|la|le|los|las|van|der|den|am|an|upon) "
_TITLED = rf"(?:(?:{_JOINER})*(?:[dl]')?{_PROPER}\.? )"
_CUE = rf"(?<!mail )(?<!IP )(?<!ip )(?<!web )(?i:{_ANNOUNCING}):?\s+"

_STREET = (
    rf"{_START}(?:{_NUMBER},? (?:(?:{_ANY}|{_ORDINAL}|[NSEW]\.|St\.) ){{1,4}}(?i:{_STREETS})"
    rf"|{_NUMBER},? (?:(?:{_PROPER}|{_ORDINAL}) ){{1,3}}(?=[A-Z])(?i:{_PLACES})"
    rf"|{_NUMBER},? (?i:{_FIRST_WORDS})\.? (?:{_JOINER})*{_ANY}"
    rf"|(?:(?i:{_FIRST_WORDS})|Via)\.? {_TITLED}{{0,3}}(?:{_JOINER})*{_PROPER},? {_NUMBER}"
    rf"|(?:calle|rua|avenida|ul\.|ул\.|jalan) (?:{_WORD} ){{1,3}}{_NUMBER}"
    rf"|(?:{_WORD}(?i:{_ENDINGS})|(?:{_ANY} ){{1,2}}(?i:{_LAST_WORDS}))\.? {_NUMBER}"
    rf"|(?i:p\.? ?o\.? box|post office box|postfach|(?:psc|unit) [0-9]+,? box) [0-9]+){_END}"
)
_ANNOUNCED = (
    rf"{_START}{_CUE}(?P<it>{_NUMBER},? (?:{_ANY} ){{1,3}}(?i:{_PLACES})"
    rf"|(?:{_NUMBER},? )+{_PROPER}"
    rf"|{_TITLED}{{1,4}}(?:{_NUMBER}(?=,? [{_CAPITAL}0-9]|\n)|Street|Road|Avenue|Lane)){_END}"
    rf"|{_START}(?<!mail )(?i:address(?: is|:)|lives? (?:at|on)) (?P<own>{_TITLED}{{1,4}}{_NUMBER})"
    rf"|{_START}(?i:zip(?: ?code)?|post(?:al)? ?code)(?: is|:)? ?"
    rf"(?P<code>[0-9]{{4,6}}(?:-[0-9]{{4}})?|[A-Za-z]{{1,2}}[0-9][A-Za-z0-9]? ?[0-9][A-Za-z][A-Za-z0-9]){_END}"
)
_CODE = rf"{_START}(?:{_POSTCODE}|{_PROPER}, (?:{_STATES}) [0-9]{{5}}(?:-[0-9]{{4}})?){_END}"
_UNIT = rf"(?i:{_UNITS})\.? #?[0-9]{{1,4}}[A-Za-z]?{_END}"
_FLAT = rf"{_START}(?=(?i:apt|apartment|suite|flat)){_UNIT}"
# A line of an address may have a bullet or a quote mark before it, or be escaped inside JSON.
_GAP = r"(?:,? |,? ?(?:(?:\r?\n|\\n)[^\w\n\"'\\\[{}]{0,4}){1,2})"
_POSTAL = r"(?i:[a-z]{1,2}[0-9][a-z0-9]? ?[0-9][a-z][a-z0-9])"
_TAIL = (
    rf"(?:\.(?=,| {_UNIT}| [0-9]))?(?:{_GAP}(?:{_UNIT}|{_POSTAL}|#?{_NUMBER}(?! [a-z]{{3}})"
    rf"|(?:{_JOINER})*{_PROPER}(?![:：]| ?#))"
    rf"| (?:and|&) {_TITLED}{{1,3}}(?=[A-Z])(?i:{_STREETS}|{_PLACES})|(?:, | in )(?:{_ANY} )?{_ANY}(?=$"
    rf"|[,.\n]| [0-9]| {_POSTAL})|{_GAP}{_ANY}(?= {_POSTAL}| [0-9]{{5}})){_END}"
)
_HEAD = rf"{_START}(?:(?:{_UNIT}|{_NUMBER}),? )+\Z"
_LINE_BEFORE = (
    rf"{_START}(?:{_NUMBER} )*(?:The )?{_TITLED}{{0,4}}(?:{_PROPER}|{_NUMBER})(?:, {_PROPER})?{_GAP}\Z"
)
_LONGEST_TAIL = 10

_HAN = "[一-鿿]"
# These lead up to an address, and are no part of it.
_IN_ADDRESS = rf"(?:(?![我你您的是在到往寄送为址改住了请把于至从]){_HAN})"
_COUNT = "[0-9A-Za-z一二三四五六七八九十-]+"
_INDOORS = rf"(?:{_IN_ADDRESS}{{0,8}}?{_COUNT}(?:号楼|号院|[号號栋幢座楼樓层室弄]|单元))"
_CHINESE = (
    rf"{_IN_ADDRESS}{{2,24}}[路街道巷弄村]{_COUNT}[号號弄][楼院]?{_INDOORS}*(?:[0-9]{{3,4}})?"
    rf"|{_IN_ADDRESS}{{2,24}}{_COUNT}(?:号楼|[栋幢]|单元|丁目){_INDOORS}*[0-9番地号-]*"
    rf"|(?:[地住]址[是为改成到:： ]*|住在)(?P<it>{_HAN}{{2,8}}[省市区县]{_HAN}{{2,24}}(?:[路街村镇苑园]"
    rf"|小区|大厦|公寓){_INDOORS}*[0-9]*)"
    rf"|{_IN_ADDRESS}{{2,3}}[都道府県]{_HAN}{{2,12}}[0-9]+-[0-9]+(?:-[0-9]+)?"
    r"|邮编[是为:： ]*(?P<code>[0-9]{6})"
)
# They take a tenth of a second to compile, and many small loads need none.
_compiled = cache(re.compile)


def addresses_in(text: str) -> list[tuple[int, int, str]]:
    """Start, end and anchor, in order. The anchor is the same however much of the town is written."""
    anchors = [
        *(found.span() for pattern in (_STREET, _CODE) for found in _compiled(pattern).finditer(text)),
        *(found.span(found.lastgroup or 0) for found in _compiled(_ANNOUNCED).finditer(text)),
    ]
    spans = [(_opening(text, start), -end, start) for start, end in anchors]
    # A numbered line before a flat or a postcode is a street. "Suite 4" alone may be a product.
    for part in (*_compiled(_FLAT).finditer(text), *_compiled(_CODE).finditer(text)):
        line = _compiled(_LINE_BEFORE).search(text, max(part.start() - 80, 0), part.start())
        if line and re.search("[0-9]", line[0]) and re.search(_WORD, line[0]):
            spans.append((line.start(), -len(line[0].rstrip(", \n")) - line.start(), line.start()))
    whole = [(opening, _closing(text, -end), text[start:-end]) for opening, end, start in sorted(spans)]
    whole += [
        (*found.span(found.lastgroup or 0), found[found.lastgroup or 0])
        for found in _compiled(_CHINESE).finditer(text)
    ]
    merged: list[tuple[int, int, str]] = []
    for start, end, anchor in sorted(whole, key=lambda span: span[0]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, anchor))
    return merged


def _opening(text: str, start: int) -> int:
    head = _compiled(_HEAD).search(text, max(start - 40, 0), start)
    return head.start() if head else start


def _closing(text: str, end: int) -> int:
    for _ in range(_LONGEST_TAIL):
        if not (tail := _compiled(_TAIL).match(text, end)):
            break
        end = tail.end()
    return end
