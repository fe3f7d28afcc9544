"""Made-up chat logs of a shop, for timing `ingest`: few replies are alike, and many hold a product or a name."""

import json
import random
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.harness import SHARED
from benchmarks.texts import FIRST_DAY, public_set

_MAKES = "Norvik Altera Brightline Kestrel Lumora Halden Zephyr Tandem Orbis Marlowe Vantix Solara".split()
_GOODS = (
    "Air Purifier", "Trail Jacket", "Smart Hub", "Espresso Maker", "Desk Lamp", "Soundbar", "Carry-On",
    "Robot Vacuum", "Standing Desk", "Water Filter", "Fitness Band", "Travel Card",
)  # fmt: skip
_TOWNS = "Leeds Denver Austin Bristol Toronto Dublin Portland Glasgow Perth Madison".split()
_OPENINGS = (
    "Thanks for getting in touch.", "I'm sorry to hear that.", "Certainly!", "Good question.", "Understood.",
    "Apologies for the delay.", "Great news!", "Unfortunately, there is a snag.", "Let me check that for you.",
)  # fmt: skip
_PERSONAL = (
    "Hi {first}, thanks for waiting.", "Thank you, {first}.", "I found the account of {first} {last}.",
    "{colleague} from our Billing team will call you back.", "The parcel was signed for by {first} {last}.",
)  # fmt: skip
_SENTENCES = (
    "Your {product} (order {order}) left our {town} warehouse on {day} and is with {carrier}.",
    "The {product} costs ${price}, and Premium Care adds two years of cover.",
    "To reset the {product}, open Settings > Devices and choose Restore Defaults.",
    "I have refunded ${price} to your {card}, which takes {days} working days.",
    "Alternatively, you can collect the {product} from our {town} store by {day}.",
    "Firmware {days}.{price} for the {product} fixes pairing with Android and iOS.",
    "Order {order} qualifies for Express Delivery, as you are a Gold Member.",
    "Additionally, the {product} works with Google Home, Alexa and HomeKit.",
    "Returns are free within {days} days: print the label under My Orders and drop it at {carrier}.",
    "I could not find order {order}. Was it placed with {card} or PayPal?",
)


def _people() -> tuple[list[str], list[str]]:
    """First and last names of many countries, from the public set of made-up sentences."""
    lines = (SHARED / "benchmarks/redaction/names_and_addresses.jsonl").read_text("utf-8").splitlines()
    values = (one for line in lines for one in json.loads(line)["values"])
    names = [one["value"].split() for one in values if one["kind"] == "PERSON" and one["value"].istitle()]
    whole = [name for name in names if len(name) == 2 and all(map(str.isalpha, name))]
    return sorted({first for first, _ in whole}), sorted({last for _, last in whole})


def named_texts(count: int) -> Iterator[str]:
    """Texts that each hold a name of their own. Its two words are spliced from real ones, and occur only there."""
    chance = random.Random(0)
    firsts, lasts = (
        chance.sample(
            sorted({one[: len(one) // 2] + other[len(other) // 2 :] for one in real for other in real}), count
        )
        for real in _people()
    )
    wordings = ("I spoke to {} about it", "The order was placed by {} last week", "{} never got the parcel")
    for first, last in zip(firsts, lasts, strict=True):
        yield chance.choice(wordings).format(f"{first} {last}")


def write_chats(path: Path, count: int, first_id: int = 0, day: int = 0, days: int = 30) -> Path:
    """Conversations of about ten messages. A third name the customer or a colleague."""
    chance, (firsts, lasts) = random.Random(first_id), _people()
    asked = [text for text, _ in public_set("pool_en")]

    def reply(facts: dict[str, object], is_personal: bool) -> str:
        facts = facts | {
            "price": chance.randrange(5, 900),
            "days": chance.randrange(2, 30),
            "town": chance.choice(_TOWNS),
            "day": f"{chance.choice(('March', 'May', 'October'))} {chance.randrange(1, 29)}",
            "carrier": chance.choice(("FedEx", "UPS", "Royal Mail", "DHL", "Evri")),
            "card": chance.choice(("Visa", "Mastercard", "Apple Pay", "Klarna")),
        }
        opening = chance.choice(_PERSONAL if is_personal and chance.random() < 0.4 else _OPENINGS)
        return " ".join([opening, *chance.sample(_SENTENCES, chance.randint(1, 3))]).format(**facts)

    with path.open("w", encoding="utf-8") as file:
        for number in range(first_id, first_id + count):
            facts = {
                "product": f"{chance.choice(_MAKES)} {chance.choice(_GOODS)} {chance.choice(('Pro', 'Mini', '2'))}",
                "order": f"#{chance.randrange(10**7, 10**8)}",
                "first": chance.choice(firsts),
                "last": chance.choice(lasts),
                "colleague": chance.choice(firsts[:25]),
            }
            is_personal, messages = chance.random() < 1 / 3, []
            for _ in range(chance.randint(3, 7)):
                messages.append({"role": "user", "content": chance.choice(asked)})
                messages.append({"role": "assistant", "content": reply(facts, is_personal)})
            when = FIRST_DAY + timedelta(days=day + number % days, seconds=number % 86_399)
            chat = {"id": f"chat-{number}", "occurred_at": when.isoformat(), "messages": messages}
            print(json.dumps(chat | {"user_id": f"user-{chance.randrange(10**6)}"}), file=file)
    return path
