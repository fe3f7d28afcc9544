import pytest

from failtrail.transforms.patterns.tidying import learn_tidier

ASKED = [
    "track parcel number",
    "reset account password",
    "cancel monthly plan",
    "change home address",
    "pay water bill",
]
VOCABULARY = {*" ".join(ASKED).split(), "boss", "core", "pending", "down", "slow", "email", "phone", "iphone"}


def tidied(text, others=()):
    return learn_tidier([*ASKED * 4, *others, text], VOCABULARY)(text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("hi pls, track parcel lol", "track parcel"),
        ("bhai mera password reset nahi ho raha", "password reset not"),
        ("OMG reset my pwd", "reset my password"),
        ("reset my passwrod", "reset my password"),
    ],
)
def test_filler_goes_and_slips_are_mended(text, wanted):
    assert tidied(text).replace("  ", " ") == wanted


@pytest.mark.parametrize(
    "text",
    ["Where is my PW form?", "iphone se bill", "Is a U.S. card ok?", "hi lol", "  Pay the bills!", "退款"],
)
def test_other_texts_stay_as_they_are(text):
    assert tidied(text) == text


def test_a_short_odd_word_is_a_slip_only_among_careless_texts():
    assert tidied("track my parcl") == "track my parcl"
    assert (
        tidied("track my parcl", ["pay watr bill", "cancl plan", "chnge address", "reset acount"])
        == "track my parcel"
    )


def test_an_agents_own_filler_is_learnt_but_no_subject_or_plain_word():
    others = [form.format(text) for text in ASKED for form in ("oga boss {}", "{} pending", "{} in workday")]
    others += [f"{thing} {state}" for thing in ("vpn", "email", "phone") for state in ("down", "slow")] * 3
    others += ["zorblat monthly plan cancel"] * 5
    assert tidied("oga boss pay water bill pending", others) == "pay water bill pending"
    assert tidied("pay water bill in workday", others) == "pay water bill in workday"
    assert tidied("vpn down", others) == "vpn down"
    assert tidied("zorblat monthly plan", others) == "zorblat monthly plan"


def test_without_a_vocabulary_only_listed_words_change():
    assert learn_tidier(ASKED * 4 + ["passwrod"], frozenset())("pls reset passwrod") == "reset passwrod"
