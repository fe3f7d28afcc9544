"""Two hard kinds of labelled texts: a few broad subjects, and short, misspelt chat full of filler.

Each comes in two halves that share no subject and no filler. The rules were chosen on the first half alone.
"""

import json
import random
import tomllib
from pathlib import Path

from benchmarks.harness import SHARED
from benchmarks.texts import Row, draw, public_set
from failtrail.transforms.language.stopwords import ENGLISH

# CLINC150's own domains, without the two of small talk.
_DOMAINS = {
    "banking": "transfer transactions balance freeze_account pay_bill bill_balance bill_due interest_rate "
    "routing min_payment order_checks pin_change report_fraud account_blocked spending_history",
    "cards": "credit_score report_lost_card credit_limit rewards_balance new_card application_status "
    "card_declined international_fees apr redeem_rewards credit_limit_change damaged_card "
    "replacement_card_duration improve_credit_score expiration_date",
    "dining": "recipe restaurant_reviews calories nutrition_info restaurant_suggestion ingredients_list "
    "ingredient_substitution cook_time food_last meal_suggestion restaurant_reservation confirm_reservation "
    "how_busy cancel_reservation accept_reservations",
    "home": "shopping_list shopping_list_update next_song play_music update_playlist todo_list "
    "todo_list_update calendar calendar_update what_song order order_status reminder reminder_update smart_home",
    "driving": "traffic directions gas gas_type distance current_location mpg oil_change_when oil_change_how "
    "jump_start uber schedule_maintenance last_maintenance tire_pressure tire_change",
    "travel": "book_flight book_hotel car_rental travel_suggestion travel_alert travel_notification carry_on "
    "timezone vaccines translate flight_status international_visa lost_luggage plug_type exchange_rate",
    "utility": "time alarm share_location find_phone weather text spelling make_call timer date calculator "
    "measurement_conversion flip_coin roll_dice definition",
    "work": "direct_deposit pto_request taxes payday w2 pto_balance pto_request_status next_holiday insurance "
    "insurance_change schedule_meeting pto_used meeting_schedule rollover_401k income",
}
_TOPICS = ("top_up", "cash_withdrawal", "verify", "virtual", "transfer", "card_payment", "exchange", "pin")
# Before and after the question, for each half.
_FILLERS = (
    (
        "hi pls|bhai|hola|yaar kya|ok so|hey um|sir ji|omg|hello??",
        "lol|pls help|yaar|thx|asap!!|por favor|bro",
    ),
    ("oi gente|abeg|eh boss|ya habibi|alors|arre dost|ugh|kuya|yo fam", "lah|na po|tbh|jaldi|merci|haha|oga"),
)


def hard_sets(half: int) -> dict[str, list[list[Row]]]:
    """Each name has a list of draws."""
    rng = random.Random(half)
    pool = public_set("pool_en")
    labels = set(sorted({label for _, label in pool} - {""})[half::2])
    banking, clinc = (
        [row for row in pool if row[1] in labels and row[1].startswith(name)] for name in ("banking", "clinc")
    )
    domains = {f"clinc:{name}": key for key in list(_DOMAINS)[half::2] for name in _DOMAINS[key].split()}
    by_domain = [(text, domains[label]) for text, label in pool if label in domains]
    by_topic = [
        (text, topic)
        for text, label in public_set("pool_en", "banking")
        if (topic := next((topic for topic in _TOPICS if topic in label), None)) in _TOPICS[half::2]
    ]

    def chat(rows: list[Row], slips: float, terse: bool = False) -> list[Row]:
        return [(_as_chat(text, rng, half, slips, terse), label) for text, label in rows]

    sets = {
        "Four domains, 200 texts": [rng.sample(by_domain, 200) for _ in range(2)],
        "Four domains, 1,000 texts": [rng.sample(by_domain, 1000)],
        "Four banking topics": [rng.sample(by_topic, count) for count in (200, 800)],
        "Five large banking intents": [draw(banking, [100] * 5, rng) for _ in range(2)],
        "Five booking domains": [_booking_turns()[half::2][:600]],
        "Health questions by page": [_health_questions(("who_train", "australia_valid")[half])],
        "Chat with filler": [chat(draw(rows, [30] * 15, rng), 0.1) for rows in (banking, clinc)],
        "Terse, misspelt chat with filler": [
            chat(draw(rows, [size] * 12, rng), 0.25, terse=True)
            for rows in (banking, clinc)
            for size in (12, 50)
        ],
        "Misspelt chat": [chat(draw(rows, [25] * 15, rng), 0.4) for rows in (banking, clinc)],
    }
    written = {
        "Mixed-language chat": [written_set("chat")],
        "Six ticket categories": [written_set("tickets")],
    }
    return sets | written if half else sets


def _as_chat(text: str, rng: random.Random, half: int, slips: float, terse: bool) -> str:
    words = text.lower().rstrip("?.! ").split()
    if terse:
        words = [word for word in words if word not in ENGLISH][:5] or words
    words = [_misspelt(word, rng) if len(word) > 3 and rng.random() < slips else word for word in words]
    # Where slips are the point, filler is rare.
    share = 0.15 if slips > 0.3 else 0.65
    before, after = (rng.choice(part.split("|")) if rng.random() < share else "" for part in _FILLERS[half])
    return " ".join([before, *words, after]).strip()


def _misspelt(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    middle = rng.choice(
        (
            word[at + 1],
            word[at + 1] + word[at],
            word[at] + word[at : at + 2],
            rng.choice("aeiosnr") + word[at + 1],
        )
    )
    return word[:at] + middle + word[at + 2 :]


def _booking_turns() -> list[Row]:
    """MultiWOZ users' turns that name what they are after."""
    lines = (SHARED / "samples" / "signals" / "uss" / "mwoz.txt").read_text(encoding="utf-8").splitlines()
    turns = [line.split("\t") for line in lines if line.startswith("USER")]
    return [(text, act.split("-")[0]) for _, text, act, _ in turns if act.endswith("-Inform")]


def _health_questions(name: str) -> list[Row]:
    """FeedbackQA's questions, each labelled with the page of its best answer."""
    answers = json.loads((SHARED / "samples" / "signals" / "feedbackqa" / f"{name}.json").read_bytes())
    answers.sort(key=lambda answer: answer["rating"].count("Excellent") - answer["rating"].count("Bad"))
    return list({answer["question"]: answer["passage"]["uri"] for answer in answers}.items())


def written_set(name: str) -> list[Row]:
    subjects = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text(encoding="utf-8"))[name]
    return [(text, label) for label, lines in subjects.items() for text in lines.strip().splitlines()]
