import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from failtrail.flows.reviews.waiting import apply_waiting
from failtrail.warehouse.session import locked
from tests.support.driver import Driver
from tests.support.history import complaints, day, month, pattern, results
from tests.support.visitor import visitor

HOSTILE = (
    "<script>alert(1)</script><img src=x onerror=alert(2)> {{7*7}} [a](javascript:alert(3)) =HYPERLINK(1)"
)
TALK = [
    {"role": "user", "content": "When will I get my refund?"},
    {"role": "assistant", "content": "Could you tell me the number of the order, please?"},
    {"role": "user", "content": "It is 4411. " + HOSTILE},
    {"role": "assistant", "content": "Could you tell me the number of the order, please?"},
    {"role": "user", "content": "I gave it to you already: 4411"},
    {"role": "assistant", "content": "Could you tell me the number of the order, please?"},
]


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    ws = month(tmp_path_factory)
    hostile = complaints(
        "refund", 29, 1, id="hostile", conversation_id="talk", comment=HOSTILE + "\x1b\u202e"
    )
    ws.write(
        "inbox/signals.csv", hostile + complaints("leave", 29, 8, correction="Twelve weeks, fully paid.")
    )
    ws.write("inbox/talks.jsonl", [{"id": "talk", "occurred_at": f"{day(29)}T10:00:00Z", "messages": TALK}])
    ws.write("inbox/results.csv", results("password", 29, "fail"))
    ws.cli("run", "--as-of", day(29))
    return ws


@pytest.fixture
def client(ws):
    return visitor(ws)


def test_only_its_own_page_with_the_token_gets_in(ws, client):
    stranger = client.application.test_client()
    assert [stranger.get(path).status_code for path in ("/", "/?token=wrong", "/reports/x.html")] == [401] * 3
    assert client.get("/", headers={"Host": "other.invalid"}).status_code == 403
    path, form = f"/patterns/{pattern(ws, 'printer')['pattern_id']}", {"owner": "Eve", "form_key": client.key}
    assert client.post(path, data=form, headers={"Origin": "http://other.invalid"}).status_code == 403
    assert client.post(path, data=form | {"form_key": ""}).status_code == 403
    assert client.post(path, data={"form_key": client.key, "back": "//other.invalid"}).location == "/"
    assert pattern(ws, "printer")["owner"] is None
    assert client.get("/reports/../db/secret.key").status_code == 404
    assert client.get("/patterns/P-9999").status_code == 404
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_a_decision_made_while_the_writer_is_busy_is_not_lost(ws, client, monkeypatch):
    monkeypatch.setattr("failtrail.flows.reviews.waiting.PATIENCE_SECONDS", 0.05)
    printer = pattern(ws, "printer")["pattern_id"]
    with locked(ws.open()):
        for owner in ("Cy", "Dee"):
            client.post(f"/patterns/{printer}", data={"owner": owner, "form_key": client.key})
        client.post("/merge", data={"id": [printer, printer], "form_key": client.key})
        client.post(f"/patterns/{printer}", data={"owner": "Eve", "form_key": client.key})
        page = client.get("/").text
        assert (page.count("Waiting for the running job"), page.count("owner: Eve")) == (4, 1)
        client.post(re.findall(r'action="(/waiting/.+?)"', page)[-1], data={"form_key": client.key})
    apply_waiting(ws.open())
    assert pattern(ws, "printer")["owner"] == "Dee"
    page = client.get("/").text
    assert "Waiting for" not in page
    assert "one pattern already" in page
    client.post(re.search(r'action="(/waiting/.+?)"', page)[1], data={"form_key": client.key})
    assert "Not applied" not in client.get("/").text


@pytest.fixture
def page(ws):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    command = [sys.executable, "-m", "failtrail.cli", "-w", ws.root, "review", "--by", "Ana"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            url = server.stdout.readline().split()[-1]
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            expect.set_options(timeout=30_000)
            faults = []
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on("request", lambda sent: sent.url.startswith(url.split("?")[0]) or faults.append(sent.url))
            page.on(
                "dialog", lambda box: box.accept() if box.type == "confirm" else faults.append(box.dismiss())
            )
            page.goto(url)
            yield page
            assert faults == []
        finally:
            server.terminate()


def test_a_mornings_review_is_intact_after_the_next_run(ws, page):
    refund, printer, password, leave = (
        pattern(ws, subject)["pattern_id"] for subject in ("refund", "printer", "password", "leave")
    )
    home = page.url
    assert "token" not in home

    def press(*keys):
        for key in keys[:-1]:
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press(keys[-1])

    def click(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()
        expect(page.get_by_role("status")).to_contain_text("Done")

    # Find a pattern by what a user wrote, then rename, assign and resolve it.
    page.keyboard.press("/")
    page.keyboard.type("returned shoes")
    press("Enter")
    press("j", "Enter")
    page.get_by_label("Title").fill(HOSTILE)
    page.get_by_label("Owner").fill("Ana")
    page.get_by_label("Fixed in version").fill("v2")
    click("Save")
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)

    # Read a conversation, and dismiss its signal.
    (signal,) = ws.column("SELECT signal_id FROM signals WHERE source_id = 'hostile'")
    page.goto(f"{home}items/{signal}")
    expect(page.locator(".turn").nth(3)).to_contain_text("First bad reply")
    expect(page.locator(".turn").nth(2)).to_contain_text(HOSTILE)
    assert page.locator("dd").nth(2).text_content() == HOSTILE
    click("Dismiss")

    # Split off a row of each of two pages, and merge two other patterns; undo that, and do it again.
    page.goto(f"{home}items?pattern={password}&kind=signal")
    page.get_by_label("All on this page").check()
    expect(page.locator("output")).to_have_text("25 ticked")
    page.get_by_role("button", name="Untick all").click()
    press("x", "n")
    page.keyboard.press("j")
    page.keyboard.press("x")
    page.get_by_label("Title of the new pattern").fill("Locked out")
    click("Split off")
    page.goto(f"{home}patterns/{printer}")
    page.get_by_label("Merge into").select_option(password)
    click("Merge")
    press("u")
    expect(page.get_by_role("status")).to_contain_text(f"Undone: Merge {printer} into {password}")
    page.goto(f"{home}patterns/{printer}")
    page.get_by_label("Merge into").select_option(password)
    click("Merge")

    # A refused save keeps what was typed, and the focus.
    page.get_by_label("Why (optional)").fill("Just a thought")
    press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("kept only with a change")
    expect(page.locator("input:focus")).to_have_value("Just a thought")
    page.keyboard.press("Escape")

    # Uphold one root cause and correct the next, which was chosen before that. The focus outlasts the last card.
    press("4")
    page.get_by_label("Root cause", exact=True).nth(1).select_option("outdated_expected")
    page.locator("[data-row]").first.focus()
    press("a")
    press("e", "Control+Enter")
    press("a")
    expect(page.locator(".empty:focus")).to_contain_text("is confirmed")
    press("u")

    # An edit that is typed but not yet saved outlasts a decision on another candidate.
    page.goto(f"{home}candidates?pattern={leave}")
    page.locator("[name^=expected]").nth(1).fill("Sixteen weeks.")
    press("Escape", "k", "r")
    click("Approve these")
    expect(page.locator(".empty:focus")).to_be_visible()

    press("7")
    press("j", "Enter")
    assert page.url.endswith(".html")
    expect(page.get_by_role("heading", level=1)).to_be_visible()

    page.set_viewport_size({"width": 360, "height": 700})
    for path in (
        "",
        "patterns?status=all",
        f"patterns/{refund}",
        f"items/{signal}",
        "verdict",
        "triage",
        "candidates",
    ):
        page.goto(home + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert page.locator("main img, main script").count() == 0

    ws.write("inbox/more.csv", complaints("refund", 30, 4) + complaints("printer", 30, 4))
    ws.cli("run", "--as-of", day(30))
    shown = ws.json("patterns", "show", refund)
    assert [shown[name] for name in ("title", "owner", "status", "fixed_in")] == [
        HOSTILE,
        "Ana",
        "resolved",
        "v2",
    ]
    assert pattern(ws, "printer")["pattern_id"] == password
    assert ws.column("SELECT conversations FROM patterns WHERE title = 'Locked out'") == [2]
    assert ws.column(f"SELECT item_id FROM store.members WHERE item_id = '{signal}'") == []
    confirmed = ws.column("SELECT subtype FROM eval_trials WHERE confirmed_by = 'Ana'")
    assert (len(confirmed), confirmed.count("outdated_expected")) == (2, 1)
    assert ws.sql(
        "SELECT DISTINCT status, expected FROM candidates WHERE reviewed_by = 'Ana' ORDER BY ALL"
    ) == [
        {"status": "approved", "expected": "Sixteen weeks."},
        {"status": "approved", "expected": "Twelve weeks, fully paid."},
        {"status": "rejected", "expected": "Twelve weeks, fully paid."},
    ]


def test_an_empty_workspace_has_every_page_and_says_what_to_do(tmp_path):
    client = visitor(Driver(tmp_path).init())
    for path in ("", "patterns", "verdict", "triage", "candidates", "conversations", "reports"):
        assert "<code>failtrail run</code>" in client.get(f"/{path}?page=x&from=y").text, path
    for path in ("items", "dismissed", "decisions", "search", "map"):
        assert client.get(f"/{path}?page=7&q=a").status_code == 200
