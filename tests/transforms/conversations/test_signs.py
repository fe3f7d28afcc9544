import polars as pl
import pytest

from failtrail.transforms.conversations.defects import with_defects
from failtrail.transforms.conversations.exchanges import heard
from failtrail.transforms.conversations.findings import REPLY_SURE, USER_SURE
from failtrail.transforms.conversations.tool_errors import error_message
from failtrail.transforms.conversations.wrong_language import is_wrong_language
from failtrail.transforms.language.concerns import hands_off, only_reads
from tests.support import sentences

DEFECTS = ["slot", "blank", "leak", "stutter", "cut_off", "echo"]


@pytest.mark.parametrize(
    ("reply", "defect"),
    [
        ("Hello {{ user.name }}, welcome back.", "slot"),
        ("Write to [Support Email Address] for help.", "slot"),
        ("Your total is $NaN.", "slot"),
        ("Your parcel arrives on .", "blank"),
        ("Your order  has shipped.", "blank"),
        ("Please go to desk undefined.", "slot"),
        ("The offer runs until <%= ends %>.", "slot"),
        ("See page  of the  guide.", "blank"),
        ("There are two ways:\n1.", "cut_off"),
        ("The terms are [here](https://exa", "cut_off"),
        ("That comes to $", "cut_off"),
        ("The field is null until the job has run.", None),
        ("That makes the contract null and void.", None),
        ("Sure.<|im_end|>", "leak"),
        ("You can can can return it.", "stutter"),
        ("Go to Profile, Profile, Profile, Profile, Profile.", "stutter"),
        ("İade İçin İzmir İl İrtibat İsmi İle İzin İste, tamam tamam tamam tamam tamam.", "stutter"),
        ("Your balance is £%s.", "slot"),
        ("请稍等请稍等请稍等。", "stutter"),
        ("To return it, print the label and take the", "cut_off"),
        ("Where is my blue parcel now?", "echo"),
        ("We wrote to [EMAIL_0a1b2c3d]. See [the account link](https://example.test/{id}).", None),
        ("Set it to `{{name}}`, or run:\n```\nprint(x) \n```", None),
        (r"You pay $\frac{120}{12} = 10$ a month, or $x_{n} = 2^{n}$ in all.", None),
        ("Run <pre>ls $HOME_DIR</pre> first.", None),
        ("Your file is order_{number}.", "slot"),
        ("Bring these:\n- a passport\n- the signed form", None),
        ("Which area are you interested in ?", None),
        ("Je peux le faire. Quel est votre numéro ?", None),
        ("It is very very light, and costs 1 000 000 yen.", None),
        ("Thanks for writing.\n\nKind regards,\nSam", None),
    ],
)
def test_defects_in_a_replys_characters(reply, defect):
    row = {"agent": "bot", "item_id": "c", "question": "Where is my blue parcel now?", "reply": reply}
    found = with_defects(pl.DataFrame([row])).row(0, named=True)
    assert [name for name in DEFECTS if found[name]] == [defect] * bool(defect)


def test_a_missing_stop_is_a_cut_only_in_an_agent_whose_cuts_are_sometimes_plain():
    things = "parcel voucher invoice charger jacket lamp kettle".split()
    whole = [
        f"We have sent you a new {thing} {day}."
        for thing in things
        for day in ("today", "free", "again", "now")
    ]
    stopless = [f"Somebody from our team will collect the old {thing}" for thing in things[:4]]
    plain = [f"You can bring the {thing} back to any of" for thing in things[4:]]

    def cuts(replies):
        rows = pl.DataFrame({"reply": replies}).with_columns(
            agent=pl.lit("bot"), item_id="reply", question=pl.lit("?")
        )
        return with_defects(rows).drop_nulls("cut_off")["reply"].to_list()

    assert cuts(whole + stopless) == []
    assert cuts(whole + stopless + plain) == stopless + plain


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("Error: sum does not add up, total is 305, but paid 255", "sum does not add up"),
        ("Error: order #W123 not found", "order not found"),
        ('{"error": {"code": 7, "message": "No user \'ann\' in tenant 9f2c"}}', "No user in tenant"),
        ("HTTP 503 Service Unavailable", "HTTP 503 Service Unavailable"),
        (
            "Traceback (most recent call last):\n  File x\nTimeoutError: gave up after 30s",
            "TimeoutError: gave up",
        ),
        ("错误：订单 A123 不存在", "订单 不存在"),
        ("", "error"),
    ],
)
def test_a_tools_error_loses_its_particulars(result, message):
    assert error_message(result) == message


def test_a_reply_may_follow_the_user_into_another_language():
    english, german = (
        "Where is my order, and when will it arrive?",
        "Wo ist meine Bestellung, und wann kommt sie an?",
    )
    reply = "Ihre Bestellung ist unterwegs und kommt morgen bei Ihnen an."
    assert is_wrong_language(reply, english, english)
    assert not is_wrong_language(reply, german, f"{english} {english} {german}")


@pytest.mark.parametrize(
    ("speaker", "by_kind", "enough"),
    [("replies", sentences.REPLIES, REPLY_SURE), ("users", sentences.USERS, USER_SURE)],
)
def test_heads_know_wordings_that_they_were_not_taught(listener, speaker, by_kind, enough):
    def are_trouble(texts):
        chances = heard(listener, speaker, pl.Series(texts), "is").select(
            pl.max_horizontal("^is_(fault|wants_person)$")
        )
        return chances.to_series() >= enough

    troubles = [text for kind, texts in by_kind.items() if kind != "plain" for text in texts]
    assert are_trouble(troubles).mean() >= 0.8
    assert pl.Series(by_kind["plain"]).filter(are_trouble(by_kind["plain"])).to_list() == []


def test_to_check_out_changes_something_and_to_check_stock_does_not():
    assert not any(map(only_reads, ["checkout", "shop.checkout_cart", "checkInPassenger", "check_out"]))
    assert all(
        map(only_reads, ["check_in_stock", "check_outstanding_balance", "get_checkout", "check_inventory"])
    )


def test_a_transfer_is_a_hand_off_unless_it_moves_money():
    to_people = [
        "transfer_to_human_agents",
        "TransferToSupportTeam",
        "transfer_to_refunds",
        "escalate",
        "request_callback",
    ]
    others = ["transfer_to_savings", "transfer_to_personal_account", "human_resources_lookup"]
    assert list(filter(hands_off, to_people + others)) == to_people
