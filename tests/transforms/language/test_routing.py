import polars as pl
import pytest

from failtrail.transforms.language.routing import is_english, languages, sides


def read_in_english(text):
    return pl.select(is_english(pl.lit(text, pl.String))).item()


@pytest.mark.parametrize(
    "text",
    [
        "Café bill 😀",
        "pasword rset plz",
        "wher is ordr",
        "hola pls refund not recieved",
        "yaar kya card blocked hai",
        "José García de la Torre",
        "hotel los angeles",
        "no, no, no, no, no, no, no",
        "How do you say dónde está el baño?",
        "https://ejemplo.es/mi/pedido-no-ha-llegado 404",
        "",
    ],
)
def test_short_or_garbled_english_stays_with_the_english_model(text):
    assert read_in_english(text) is True


@pytest.mark.parametrize(
    "text",
    [
        "donde esta mi pedido",
        "NO PUEDO ENTRAR EN MI CUENTA",
        "wo ist mein paket",
        "Der Drucker druckt nicht",
        "mot de passe oublié",
        "Não consigo alterar a senha",
        "la mia carta non funziona",
        "Ik kan niet inloggen op mijn account",
        "saya lupa kata sandi",
        "VPN 连不上",
        "Где мой заказ",
    ],
)
def test_other_languages_get_the_multilingual_model(text):
    assert read_in_english(text) is False


def test_a_doubtful_text_follows_the_agents_other_texts():
    english = ["cancelar pedido", "cancel order", "Where is my parcel?", "我要退款"]
    assert sides(pl.Series(english)).to_list() == ["english"] * 3 + ["other"]
    spanish = sides(pl.Series([*english, "quiero cambiar mi dirección"]))
    assert spanish.to_list() == ["latin", "english", "english", "other", "latin"]


def test_a_language_is_named_by_its_words_and_not_by_a_currency_sign():
    texts = pl.Series(["A £5 fee?", "donde esta mi pedido", "Der Drucker druckt nicht", "我要退款", "", None])
    assert languages(texts).to_list() == ["en", "es", "de", "zh", None, None]
    assert languages(texts.head(1)).to_list() == ["en"]
    assert languages(texts.clear()).is_empty()
