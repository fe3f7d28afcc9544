"""People's names in Chinese, by jieba's tags, a surname and the words around them; and introduced ones elsewhere."""

import re
from collections.abc import Iterator

from failtrail.transforms.ingest.redact.mentions import Found
from failtrail.transforms.language import people

_SURNAME = f"(?:{people.DOUBLE_SURNAMES}|[{people.PLAIN_SURNAMES}{people.WORDLIKE_SURNAMES}])"
_NAME = re.compile(f"{_SURNAME}[一-鿿]{{0,2}}")
_PLAIN = re.compile(f"{people.DOUBLE_SURNAMES}|[{people.PLAIN_SURNAMES}]")
_NAMING = re.compile(rf"(?:{people.CHINESE_NAMING}|我姓|免贵姓|my name is)[是为:： ]*\Z")
_INTRODUCING = re.compile(rf"(?:{people.CHINESE_INTRODUCING}|name\W+)[是叫:： ]*\Z")
_TITLE = re.compile(people.CHINESE_TITLES)
# These follow a name far more often than they end one.
_AFTER_A_NAME = "的了是在说和与跟把给请我你您他她吗呢啊吧就也都还已没不要想有打发来去到让叫这那"
_OTHER_SCRIPTS = re.compile(
    r"[一-鿿]{1,4} ?[一-鿿]{0,3}(?=と申します|と言います)|(?:(?<=名前は)|(?<=氏名[は:：]))[一-鿿ァ-ー ]{2,8}"
    r"|(?<![一-鿿])(?!皆|客|奥)[一-鿿]{2,4}(?=様|さん)|(?<=이름은 )[가-힣]{2,4}?(?=입니다|이에요|예요|이고)"
    r"|(?<=اسمي )[ء-ي]+(?: [ء-ي]+)?"
)
# A word that stands in jieba's dictionary so often is an ordinary one, or a famous name.
_FAMILIAR = 30

HINT = f"{_SURNAME}|申します|言います|名前は|氏名|様|さん|이름은|اسمي"


def chinese_names(text: str, *, introduced_only: bool) -> Iterator[Found]:
    import rjieba

    yield from (Found("NAME", found[0].strip(), True) for found in _OTHER_SCRIPTS.finditer(text))
    # jieba takes many Japanese words for names.
    introduced_only = introduced_only or bool(re.search("[ぁ-ん]", text))
    tagged, at, reached = rjieba.tag(text), 0, 0
    for index, (word, tag) in enumerate(tagged):
        start, at = at, at + len(word)
        if start < reached or not re.match(_SURNAME, word):
            continue
        before = text[max(start - 16, 0) : start]
        name = _joined([word for word, _ in tagged[index : index + 3]])
        is_titled = bool(_TITLE.match(text, start + len(name)))
        is_unfamiliar = len(name) == 1 or rjieba.suggest_freq(name) < _FAMILIAR or not rjieba.has_word(name)
        is_tagged = tag.startswith("nr") or len(word) == 1 or re.fullmatch(people.DOUBLE_SURNAMES, word)
        is_introduced = bool(_NAMING.search(before) and (is_unfamiliar or is_tagged)) or bool(
            is_unfamiliar and is_tagged and (is_titled or (_INTRODUCING.search(before) and len(name) > 1))
        )
        begins_as_name = (
            len(word) == 1 or name == word or (len(name) == 3 and rjieba.suggest_freq(word) < _FAMILIAR)
        )
        is_plain = (
            tag.startswith("nr") and len(name) > 1 and is_unfamiliar and begins_as_name and _PLAIN.match(name)
        )
        if _NAME.fullmatch(name) and (is_introduced or (is_plain and not introduced_only)):
            reached = start + len(name)
            if len(name) > 1:
                yield Found("NAME", name, is_introduced)
            else:
                # One character alone would be removed from every word that has it.
                title = _TITLE.match(text, reached)
                yield Found("NAME", name + title[0] if title else text[start - 1 : reached], True)


def _joined(words: list[str]) -> str:
    """jieba cuts a name that it does not know into pieces."""
    import rjieba

    name = _TITLE.split(words[0])[0] or words[0]
    for word in words[1:] if name == words[0] else ():
        is_given_name = len(word) == 1 or rjieba.tag(word)[0][1].startswith("nr") or not rjieba.has_word(word)
        if word[0] in _AFTER_A_NAME or _TITLE.match(word) or not _NAME.fullmatch(name + word):
            break
        if (not is_given_name and len(name) > 1) or (
            not is_given_name and rjieba.suggest_freq(word) > 10 * _FAMILIAR
        ):
            break
        name += word
    return name
