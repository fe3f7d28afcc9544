"""Names and addresses, with the real tagger."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

from benchmarks.redaction_texts import HARMLESS, PERSONAL, filled_in
from failtrail.flows.ingest.merging import prepare_all
from failtrail.flows.ingest.redacting import redactor_for
from failtrail.model import batch
from failtrail.model.settings import Settings
from failtrail.model.settings.operation import PrivacySettings
from failtrail.model.workspace import Workspace
from failtrail.services.name_model import NameModel
from failtrail.transforms.ingest.labels import Labelling
from failtrail.transforms.ingest.redact import MARK
from tests.support import chats


@pytest.fixture
def redactor():
    workspace = Workspace(Path("/nowhere"), Settings())
    vars(workspace)["secret"] = "a secret"
    return redactor_for(workspace)


def blanked(text):
    return re.sub(MARK, "_", text)


def talk(*turns):
    roles = ("user", "assistant")
    return {
        "source_id": "c1",
        "messages": [{"role": roles[at % 2], "content": text} for at, text in enumerate(turns)],
    }


def contents(redactor, *rows):
    cleaned = redactor.frame(batch.CONVERSATIONS.frame(rows), batch.CONVERSATION_COLUMNS)
    return [[blanked(message["content"]) for message in messages] for messages in cleaned["messages"]]


@pytest.mark.parametrize("kind", PERSONAL)
def test_each_value_goes_and_the_rest_stays(redactor, kind):
    cleaned = redactor.texts(pl.Series([filled_in(text) for text in PERSONAL[kind]]))
    assert list(map(blanked, cleaned)) == [filled_in(text, "_") for text in PERSONAL[kind]]


def test_products_places_and_well_known_people_stay(redactor):
    assert redactor.texts(pl.Series(HARMLESS)).to_list() == HARMLESS


@pytest.mark.parametrize(
    "texts",
    [
        [
            "coupon kaam nahi kar raha",
            "app crash ho raha hai",
            "Quiero hablar con una persona",
            "hola necesito ayuda con mi pedido",
            "Puedes verlo en Ajustes, dentro de Mis Pedidos.",
            "Hallo, Bestellung storniert, Geld nicht da",
            "merci quand meme",
            "Sr. Software Engineer",
            "halo kak mau tanya pesanan saya",
        ],
        [
            "me llamo {rocio} y no puedo entrar",
            "Ayer hablé con {Marisol} y me prometió un reembolso",
            "hable con {javier} la semana pasada",
            "Hallo Frau {Brandt}, Ihre Erstattung ist unterwegs.",
            "Ich habe mit {Xaver Oberhuber} gesprochen",
            "Le dossier de {Ndeye Diop} est incomplet",
            "Fico no aguardo.\nAbraços,\n{Wellington}",
            "nama saya {budi} dan akun saya terkunci",
            "mera naam {diya} hai",
            "Hi {Mera}, your order shipped",
            "{Amiga Okoro} placed the order",
            "{Tejaswini} ne order kiya tha",
        ],
        [
            "this is {priya}",
            "my son {jake} ordered it",
            "thanks {tom}",
            "this is {tanya}, my sim is dead",
            "{anjali} said it would be free",
            "Yesterday {Georgia} promised me a refund",
            "thanks will do",
            "my son will pick it up",
            "hey don't close the chat",
        ],
        [
            "hallo frau {oberhuber}",
            "ich habe mit herrn {kaltenbrunner} schon gesprochen",
            "monsieur {bouchareb} m'a dit que le colis arrive",
            "el señor {goikoetxea} me dijo que no",
            "buongiorno signora {bevilacqua}",
            "Goedemorgen mevrouw {Hoogendoorn}",
            "ich habe mit der frau {weber} schon gesprochen",
            "meine frau bestellte gestern ein sofa",
            "hola señor necesito ayuda",
        ],
    ],
    ids=[
        "words of other languages",
        "names in other languages",
        "given names in lower case",
        "after a title",
    ],
)
def test_only_the_names_go_from_chat(redactor, texts):
    cleaned = redactor.texts(pl.Series(list(map(filled_in, texts))))
    assert list(map(blanked, cleaned)) == [filled_in(text, "_") for text in texts]


def test_what_one_turn_gives_away_goes_from_the_conversation_and_its_signals(redactor):
    found = json.dumps({"last_name": "Muñoz", "zip": "19122", "note": "电话13812345678"})
    cleaned = contents(redactor, talk("muñoz, 19122", found), {"messages": talk("item 19122")["messages"]})
    assert cleaned == [["_, _", '{"last_name": "_", "zip": "_", "note": "电话_"}'], ["item 19122"]]
    signals = batch.SIGNALS.frame([{"conversation_id": "c1", "comment": "it forgot muñoz"}])
    assert blanked(redactor.frame(signals, batch.SIGNAL_COLUMNS)["comment"][0]) == "it forgot _"


def test_a_bare_answer_is_known_by_its_question(redactor):
    turns = ["hi", "May I have your name?", "nnamdi eze", "And your date of birth?", "3/4/1987"]
    turns += ["Please enter the 6-digit code.", "482913", "What is your name?", "why do you ask"]
    [cleaned] = contents(redactor, talk(*turns))
    assert cleaned[::2] == ["hi", "_", "_", "_", "why do you ask"]
    assert cleaned[1::2] == turns[1::2]


def test_someone_whom_many_users_ask_about_stays_unless_introduced(redactor):
    asked = [
        "When does {} play?",
        "Is {} on tour?",
        "Has {} cancelled?",
        "I love {}",
        "Does {} sing tonight?",
    ]

    def cleaned(*more):
        texts = [*(text.format("Marisol Quintero") for text in asked * 3), *more]
        rows = [{"user_id": f"u{at}", "user_message": text} for at, text in enumerate(texts)]
        return redactor.frame(batch.SIGNALS.frame(rows), batch.SIGNAL_COLUMNS)["user_message"]

    assert cleaned().str.contains("Marisol Quintero").all()
    assert not cleaned("I spoke to Marisol Quintero").str.contains("Quintero").any()


def test_an_eval_case_stays_comparable_and_no_reply_changes_it(redactor):
    quiz = {"input": "Who wrote Middlemarch?", "expected": "Mary Evans", "actual": "It was Mrs Mary Evans."}
    own = {"input": "I am Tobias Wrenfield. Who am I?", "expected": "Wrenfield", "actual": "Wrenfield"}
    cleaned = redactor.evals(batch.RESULTS.frame([quiz, own]), batch.RESULT_COLUMNS).to_dicts()
    assert {name: cleaned[0][name] for name in quiz} == quiz
    assert re.fullmatch(MARK, cleaned[1]["expected"]) and cleaned[1]["expected"] == cleaned[1]["actual"]


def test_redacting_twice_changes_nothing_more(redactor):
    once = redactor.texts(pl.Series([filled_in(text) for texts in PERSONAL.values() for text in texts]))
    assert redactor.texts(once).to_list() == once.to_list()


def test_json_stays_json_however_it_is_nested_and_escaped(redactor):
    texts = [filled_in(text) for texts in PERSONAL.values() for text in texts] + HARMLESS
    documents = [
        json.dumps({"note": text, "pin": 1234, "raw": json.dumps({"zip": 19122, "a": text})})
        for text in texts
    ]
    for cleaned in redactor.texts(pl.Series(documents)):
        assert "19122" not in cleaned and "Muñoz" not in cleaned
        assert json.loads(json.loads(cleaned)["raw"]).keys() == {"zip", "a"}


def test_a_settled_product_hides_no_name_in_later_texts(redactor):
    harmless = [f"Parcel {number} holds the Norvik Air Purifier from Ohio" for number in range(1500)]
    named = [
        "Parcel 1 holds the Norvik Air Purifier for {Deshawn Whitlock}",
        "It left Ohio, says {Priyanka}",
        "my name is {Ohio}",
        "It left Ohio.\nThanks\n{Bartek}",
    ]
    cleaned = redactor.texts(pl.Series([*harmless, *map(filled_in, named)])).to_list()
    assert cleaned[:1500] == harmless
    assert list(map(blanked, cleaned[1500:])) == [filled_in(text, "_") for text in named]


@pytest.mark.parametrize(
    "text",
    [
        "my name’s {okonkwo}",
        "Please ask Dr.{Fields} about it",
        r"it failed\nmr {okonkwo}",
        "buen día {Carlos}",
        "I told J. {Smith} about it",
    ],
)
def test_a_name_goes_however_the_words_before_it_are_typed(redactor, text):
    assert blanked(redactor.text(filled_in(text))) == filled_in(text, "_")


def test_the_tagger_answers_alike_whatever_else_is_in_the_batch():
    asked = [(("I", "met", name, "today"), range(2, 3)) for name in ("Ann", "Ohio", "Nkechi", "Visa")]
    tag = NameModel(PrivacySettings().name_model).tag
    assert tag(asked) == [tag([one])[0] for one in asked]
    assert [person > 0.5 for [(person, _)] in tag(asked)[::2]] == [True, True]


def test_what_was_loaded_before_does_not_change_what_is_removed(ws):
    said = chats.planted("telco", chats.FAULTS, each=2, sound=12)
    texts = pl.Series([message["content"] or "" for one in said for message in one["messages"]])
    first, *later = (redactor_for(ws.open()).texts(texts).to_list() for _ in range(3))
    assert later == [first, first]


def test_a_files_later_batch_knows_the_names_of_its_earlier_ones_however_quick_it_is(ws):
    def last_stored(*parts):
        workspace = ws.open()
        labelling = Labelling(workspace.settings, "votes", datetime.now(UTC), {})
        batches = [
            batch.Batch(
                "zendesk",
                member=member,
                signals=pl.DataFrame({"user_message": texts}).with_columns(kind=pl.lit("comment")),
            )
            for member, texts in parts
        ]
        *_, last = prepare_all(workspace, labelling, batches)
        return blanked(last.records["signals"]["user_message"][0])

    slow = [f"Yesterday Thanh Binh said that parcel {number} was lost" for number in range(3000)]
    doubtful = ["The hotel is in Thanh Binh district"]
    assert last_stored(("a.csv", slow), ("a.csv", doubtful)) == "The hotel is in _ district"
    assert last_stored(("a.csv", slow), ("b.csv", doubtful)) == doubtful[0]


def test_a_name_that_has_often_been_a_place_still_goes_where_it_is_a_person(redactor):
    places = [f"Do you ship to Jordan or Egypt, order {number}?" for number in range(30)]
    people = ["Yesterday Jordan promised me a refund and then she hung up", "I think Jordan was rude to me"]
    assert redactor.texts(pl.Series(places)).to_list() == places
    assert [blanked(text) for text in redactor.texts(pl.Series(people))] == [
        text.replace("Jordan", "_") for text in people
    ]
