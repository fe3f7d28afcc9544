"""Every count is what it opens, and every button does what it says to what is shown."""

import io
import re
from datetime import datetime

import pytest

from failtrail.flows.publish.reporting import write_nightly_reports
from failtrail.review import pages
from tests.support.demo import demo
from tests.support.driver import Driver
from tests.support.results import listed, loaded, run
from tests.support.visitor import Page, visitor

VERDICTS = "//section[contains(@class, 'verdict')]//h2"


@pytest.fixture
def ws(tmp_path_factory):
    return demo(tmp_path_factory)


@pytest.fixture
def client(ws):
    return visitor(ws)


def by_status(ws, status):
    return ws.json("patterns", "list", "--status", status)[0]


def things_in(client, path):
    page = Page(client, path)
    following = page.all("//a[@rel='next']/@href")
    return sum(map(int, page.all("//@data-units"))) + (things_in(client, following[0]) if following else 0)


@pytest.mark.thorough
def test_every_count_is_what_it_opens_and_what_the_reports_say(ws, client):
    patterns = ws.json("patterns", "list")
    counts = {}
    for path in (
        "/",
        "/verdict",
        "/verdict?version=2.3",
        "/patterns?status=all",
        *(f"/patterns/{one['pattern_id']}" for one in patterns),
    ):
        page = Page(client, path)
        # Of a chart's bars, the tallest and the last.
        for link in page.all(
            "//a[@data-count][not(rect)] | (//a[contains(@class, 'peak')])[1] | (//a[rect])[last()]"
        ):
            assert counts.setdefault(link.get("href"), int(link.get("data-count"))) == int(
                link.get("data-count")
            )
            assert re.search(rf"(?<!\d){link.get('data-count')}(?!\d)", link.text_content())
    assert len(counts) > 100
    assert {path: things_in(client, path) for path in counts} == counts

    digest, triage = (
        max(ws.root.glob(f"reports/*/*{name}*.md")).read_text(encoding="utf-8")
        for name in ("digest", "triage")
    )
    assert f"{counts['/triage']} failed trials with an unconfirmed root cause" in digest
    assert f"{counts['/candidates']} draft regression cases" in digest
    assert re.search(
        rf"\b{counts['/triage?show=counted&agent=shop-support&version=2.4']} failed trials", triage
    )
    sizes = re.findall(r"(\d+) conversations in all", digest)
    assert sizes and set(map(int, sizes)) <= {
        count for path, count in counts.items() if path.endswith("kind=signal")
    }
    everything = Page(client, "/triage?show=all&version=*")
    assert "holds up the release" in everything.text("(//article)[1]")
    assert "not counted" in everything.text("(//article)[last()]")


def test_triage_confirms_only_the_cards_shown_and_a_run_then_reports_it(ws, client, monkeypatch):
    confirmed = "SELECT subtype FROM eval_trials WHERE confirmed_by = 'Ben' AND agent_version = '2.4'"
    stale = Page(client, "/triage")
    first = stale.all("//input[@name='card']/@value")[0]
    (suggested,) = ws.column(f"SELECT subtype FROM eval_trials WHERE trial_id = '{first}'")
    Page(client, "/triage").press("Confirm", {f"cause:{first}": "wrong_method"}, nth=1)
    assert "Ben has set a root cause to wrong method" in stale.press("Confirm these").told

    filtered = Page(client, "/triage?bucket=agent_quality&set=regression")
    assert "Undo" in filtered.press("Confirm these", {"cause": "platform_limitation"}).told
    assert sorted(ws.column(confirmed)) == ["platform_limitation"] * len(filtered.all("//article")) + [
        "wrong_method"
    ]
    Page(client, f"/items/{first}").press("Confirm", {f"cause:{first}": suggested})
    assert "wrong_method" not in ws.column(confirmed)

    # Emptying the last page leads to the one before.
    monkeypatch.setattr(pages, "PAGE", len(Page(client, "/triage").all("//article")) - 1)
    assert len(Page(client, "/triage?page=2").press("Confirm").all("//article")) == pages.PAGE

    issued = "SELECT count(*) FROM reports WHERE report = 'triage'"
    (before,), (as_of,) = ws.column(issued), ws.column("SELECT max(report_as_of) FROM reports")
    for _ in range(2):
        write_nightly_reports(ws.open(), datetime.fromisoformat(as_of))
    assert ws.column(issued) == [before + 1]
    assert re.search(r"Triage report .{0,50} 2\.4 ITERATE", Page(client, "/reports?kind=triage").text())


def test_a_stale_form_is_refused_with_nothing_lost(ws, client):
    source, target = by_status(ws, "escalating"), by_status(ws, "resolved")
    editing, cases = Page(client, f"/patterns/{source['pattern_id']}"), Page(client, "/candidates")
    rejected, edited, *_ = cases.all("//input[@name='card']/@value")
    ws.cli("candidates", "reject", rejected, "--by", "Cy")
    ws.cli("patterns", "merge", source["pattern_id"], "--into", target["pattern_id"])

    told = editing.press("Save", {"title": "My title", "status": "ignored"}).told
    assert "has been merged" in told and "My title" in told
    survivor = ws.json("patterns", "show", target["pattern_id"])
    assert survivor["title"] == target["title"] and survivor["status"] in ("escalating", "regressed")

    told = cases.press("Approve these", {f"expected:{edited}": "Enter it in the basket."}).told
    assert "Cy has changed" in told and "Enter it in the basket." in told
    assert ws.column("SELECT DISTINCT status FROM candidates WHERE reviewed_by IN ('Ben', 'Cy')") == [
        "rejected"
    ]


def test_what_failtrail_resolved_or_ignored_can_be_reopened(ws, client):
    for status in ("resolved", "ignored"):
        pattern_id = by_status(ws, status)["pattern_id"]
        done = Page(client, f"/patterns/{pattern_id}").press("Save", {"status": "open"})
        assert ws.json("patterns", "show", pattern_id)["status"] in ("new", "ongoing")
    done.press("Undo")
    assert by_status(ws, "ignored")["pattern_id"] == pattern_id


def test_dismissing_everything_leaves_the_eval_cases_and_says_so(ws, client):
    before = by_status(ws, "escalating")
    page = Page(client, f"/items?pattern={before['pattern_id']}")
    everything = {"everything": page.all("//input[@name='everything']/@value")[0]}
    done = page.press("Dismiss", everything)
    assert "Eval cases cannot be dismissed" in done.told
    assert len(done.all("//article")) == before["cases"]
    assert "The list has changed" in page.press("Dismiss", everything).told
    done.press("Undo")
    assert by_status(ws, "escalating") == before


def test_an_export_holds_no_made_up_answer_and_no_rejected_case(ws):
    first, *others = ws.column("SELECT candidate_id FROM candidates WHERE status = 'approved'")
    ws.cli("candidates", "edit", first, "--expected", "Call us on +44 20 7946 0958.")
    exported = ws.json("candidates", "export")
    assert (exported["cases"], list(exported["left_out"])) == (len(others), [first])
    ws.cli("candidates", "export", "--format", "jsonl")
    ws.cli("candidates", "reject", first, *others)
    for format in ("copilot-studio", "jsonl"):
        ws.cli("candidates", "export", "--format", format)
    assert list((ws.root / "candidates/export").iterdir()) == []


def test_search_finds_words_in_any_turn_and_order_and_patterns_by_meaning(client):
    assert "Why won't my coupon" in Page(client, "/search?q=COUPON won’t").text()
    assert "In no pattern" in Page(client, "/search?q=warranty years five").text()
    assert "Why won't my coupon" in Page(client, "/search?q=my won't").text()
    assert "Why won't my coupon" not in Page(client, "/search?q=c.upon (").text()
    assert "Refunds promised" in Page(client, "/search?q=reimbursement").text(
        "//section[contains(h2, 'meaning')]"
    )


def test_a_changed_test_is_accepted_and_a_target_waived_on_the_page(tmp_path):
    lenient = run("PPPP", 2, "v2", expected="Anything.")
    scenarios = {"edited": run("PPFF", expected="Ten days.") + lenient, "weak": run("PPFF")}
    client = visitor(loaded(tmp_path, scenarios, listed("edited") + listed("weak")))
    assert Page(client, "/verdict").text(VERDICTS) == "INCONCLUSIVE ITERATE"
    assert "2 failed trials are not listed yet" in Page(client, "/triage").text()
    accepted = Page(client, "/verdict?agent=edited").press("Accept")
    assert accepted.text(VERDICTS) == "SHIP"
    assert accepted.press("Undo").text(VERDICTS) == "INCONCLUSIVE"
    waived = Page(client, "/verdict?agent=weak").press(
        "Waive for v1", {"until": "2099-01-01", "reason": "Known."}
    )
    assert waived.text(VERDICTS) == "SHIP WITH KNOWN GAPS"
    assert waived.press("End the waiver").text(VERDICTS) == "ITERATE"


def test_a_dropped_file_is_mapped_and_never_kept(tmp_path):
    ws = Driver(tmp_path / "workspace").init()
    client = visitor(ws)

    def drop(content):
        data = {"form_key": client.key, "file": (io.BytesIO(content), "../../votes.csv")}
        return client.post("/map", data=data, follow_redirects=True)

    votes = b"When,Asked,Answer,Helpful?\n03/04/2026,Where is my lamp?,It left.,No\n"
    votes += b"05/04/2026,Can I pay by card?,You can.,Yes\n"
    assert "begin with the day or the month" in drop(votes).text
    preview = Page(client, "/map/1?answer:date_order=day-first")
    assert "3 Apr 2026" in preview.text()
    assert "mapping is saved" in preview.press("Save in").told
    assert not list(tmp_path.rglob("*.csv"))
    assert ws.json("ingest", ws.write("votes.csv", votes))["new"] == 2
    client.application.config["MAX_CONTENT_LENGTH"] = 1000
    assert "failtrail map FILE" in drop(votes * 10).text


def test_the_page_speaks_chinese_when_the_reports_do(ws, client):
    settings = ws.root / "failtrail.toml"
    ws.configure('language = "zh"\n' + settings.read_text(encoding="utf-8"))
    for path in (
        "/",
        f"/patterns/{by_status(ws, 'regressed')['pattern_id']}",
        "/verdict",
        "/triage",
        "/candidates",
        "/decisions",
    ):
        own_words = Page(client, path).text(
            "//header | //button | //main//dt | //th | //h1[not(@dir)] | //*[contains(@class, 'badge')]"
        )
        assert set(re.findall("[A-Za-z]{2,}", own_words)) == {"failtrail"}, path
