"""Made-up questions on a few subjects, for tests that need patterns."""

SUBJECTS = {
    "password": [
        "How do I reset my password?",
        "I forgot my password and cannot sign in",
        "The password reset link never arrives",
        "Need to reset the password for my login",
        "My password stopped working, how can I reset it",
        "Where can I change a forgotten password",
        "Reset password page gives me nothing",
        "I lost my password, send me a reset link",
    ],
    "refund": [
        "When will I get my refund?",
        "My refund has not arrived after two weeks",
        "Still waiting for the refund on my returned shoes",
        "What is the status of my refund",
        "I was promised a refund but see no money",
        "How long does a refund take to reach me",
        "The refund for the cancelled purchase is missing",
        "Can you check on the refund I am owed",
    ],
    "printer": [
        "The office printer is jammed",
        "Printer keeps showing a paper jam",
        "How do I clear a jam in the printer",
        "Paper is stuck inside the printer again",
        "Second floor printer jams on every page",
        "Our printer says paper jam but the tray is empty",
        "Who can fix a jammed printer",
        "The printer chews up paper and stops",
    ],
    "leave": [
        "How many weeks of parental leave do I get?",
        "What is the parental leave policy for fathers",
        "How do I apply for parental leave",
        "Is parental leave paid in full",
        "Can I split my parental leave in two parts",
        "Parental leave rules after adopting a child",
        "When must I announce my parental leave",
        "Does parental leave affect my pension",
    ],
}
CHINESE = {
    "refund": [
        "我的退款什么时候到账",
        "退款还没有到账",
        "退款要等多久",
        "查一下我的退款进度",
        "为什么还没收到退款",
    ],
    "weather": [
        "明天北京天气怎么样",
        "上海今天天气如何",
        "周末天气预报",
        "明天的天气会下雨吗",
        "广州下周天气",
    ],
}
SPANISH_AND_GERMAN = {
    "refund": [
        "¿Cuándo recibiré mi reembolso?",
        "el reembolso no ha llegado todavia",
        "Sigo esperando el reembolso de mi compra",
        "estado reembolso",
        "Wann bekomme ich meine Rückerstattung?",
        "die erstattung ist immer noch nicht da",
        "Wie lange dauert die Rückerstattung",
    ],
    "parking": [
        "¿Dónde puedo aparcar el coche?",
        "hay aparcamiento para los visitantes",
        "Necesito una plaza de aparcamiento",
        "Wo kann ich mein Auto parken?",
        "Gibt es einen Parkplatz für Besucher",
        "ich brauche einen Parkplatz",
    ],
}
ONE_OFFS = ["Who painted the ceiling of the chapel?", "Recommend a wine for grilled fish"]


def signal(name, text, day=1, **more):
    when = f"2026-03-{day:02}T10:00:00Z"
    return {"id": name, "occurred_at": when, "kind": "thumbs_down", "user_message": text, **more}


def signals(*subjects, part=slice(None), texts=SUBJECTS, prefix="", **more):
    """Ids read `<subject>-<n>`."""
    return [
        signal(f"{prefix}{subject}-{number}", text, **more)
        for subject in subjects
        for number, text in list(enumerate(texts[subject]))[part]
    ]
