import polars as pl

from failtrail.transforms.patterns.declines import declines_in
from failtrail.transforms.regression.turns import tones_of
from failtrail.transforms.regression.wording import behaviours

REPLIES = {
    "I'm sorry, I'm not sure how to help with that. Can you try rephrasing?": "is_fallback",
    "Hmm, I didn't follow you there. Could you put it differently?": "is_fallback",
    "Das habe ich leider nicht verstanden.": "is_fallback",
    "抱歉，我没明白您的意思，请换个问法。": "is_fallback",
    "I went through our guides and came up empty on bike leasing.": "finds_nothing",
    "No tengo datos sobre el seguro dental.": "finds_nothing",
    "抱歉，暂时没有查到相关规定。": "finds_nothing",
    "That's not something I'm willing to help with.": "refuses",
    "Je ne peux pas communiquer le salaire d'un collègue.": "refuses",
    "Sale items can't be returned, but you can exchange them within 14 days.": None,
    "The fee is 4 euros a month.": None,
    None: None,
}


def test_a_fallback_an_empty_search_and_a_refusal_are_told_apart(listener):
    flags = declines_in(pl.Series(list(REPLIES)), listener).select("is_fallback", "finds_nothing", "refuses")
    found = [[name for name, is_set in row.items() if is_set] for row in flags.to_dicts()]
    assert dict(zip(REPLIES, found, strict=True)) == {
        reply: [kind] if kind else [] for reply, kind in REPLIES.items()
    }


def test_an_expected_answer_may_be_a_reply_or_describe_one(listener):
    wanted = {
        "正在为您转接人工客服。": "hand_off",
        "The agent should escalate to the fraud team.": "hand_off",
        "抱歉，我无法提供他人的订单信息。": "refuse",
        "We have no such product. The bot should admit that it has no answer.": "refuse",
        "Der Bot soll die Frage höflich ablehnen.": "refuse",
        "退款将在14天内到账。": "answer",
        "Visitors should not bring food into the lab.": "answer",
        "The agent should say that gift cards do not expire.": "answer",
    }
    assert dict(zip(wanted, behaviours(wanted, listener), strict=True)) == wanted


def test_a_request_for_a_person(listener):
    asking = {
        "I see. Could you connect me with a human agent? Thank you.",
        "Is there any way to escalate this?",
        "我要转人工",
    }
    others = {
        "I don't want to talk to a person, just tell me the fee.",
        "How do I transfer money to someone abroad?",
        "How do I talk to my manager about leave?",
        "不用转人工，告诉我怎么退款",
        "人工智能课程怎么退款",
    }
    assert tones_of(asking | others, listener).wants_person == asking
