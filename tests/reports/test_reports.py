import re
import zipfile
from datetime import date

import docx
import lxml.html
import openpyxl
import pytest

from failtrail.flows import nightly
from failtrail.flows.publish.reporting import write_nightly_reports
from failtrail.model.errors import FailtrailError
from failtrail.reports.plain import percent
from tests.support.report_story import AS_OF, CONTROLS, HOSTILE, file_of, page_of, results, rows_of, text_of

RENDERINGS = (".docx", ".html", ".md")
KINDS = ("digest", "triage", "reevaluation")


def reports_of(ws, day):
    workspace = ws.open()
    return list(map(str, write_nightly_reports(workspace, workspace.end_of(date.fromisoformat(day)))))


@pytest.fixture(scope="module")
def views(night):
    queries = {
        "rates": "FROM set_rates ORDER BY agent_version",
        "patterns": "FROM patterns WHERE is_active AND conversations > 0",
        "loads": "FROM loads",
        "buckets": "SELECT bucket, count(*) AS n FROM eval_trials WHERE agent_version = 'v2' AND bucket NOT NULL"
        " GROUP BY 1",
    }
    return {name: night.sql(query) for name, query in queries.items()}


@pytest.mark.parametrize("suffix", RENDERINGS)
def test_numbers_equal_the_views(night, views, suffix):
    digest, triage, reevaluation = (file_of(night.reports, kind, suffix) for kind in KINDS)
    rate = views["rates"][-1]
    assert (rate["trials_passed"], rate["trials_failed"], rate["trials_ungraded"]) == (21, 18, 1)
    for report in (digest, triage, reevaluation):
        assert [
            "answers capability",
            f"{percent(rate['rate'])} worst {percent(rate['worst'])}, best {percent(rate['best'])}",
            f"{rate['cases_graded']} of {rate['cases_planned']} trials: 21 passed, 18 failed, 1 ungraded",
            f"{percent(rate['low'])} to {percent(rate['high'])}",
            "85% hard",
            "missed",
        ] in rows_of(report)
    for rate in views["rates"]:
        interval = f"{percent(rate['low'])} to {percent(rate['high'])}"
        assert ["answers", rate["agent_version"], percent(rate["rate"]), interval, "39 of 40"] in rows_of(
            reevaluation
        )
    assert "From v1 to v2, 10 cases got better, 0 got worse and 29 stayed the same" in text_of(reevaluation)

    text = text_of(digest)
    assert len(views["patterns"]) == 2
    for pattern in views["patterns"]:
        card = text[text.index(f"no owner · {pattern['pattern_id']}") :].partition("Why this rank")[0]
        assert (
            f"{pattern['this_week']} conversations in the last 7 days, {pattern['last_week']} in the 7"
            in card
        )
        assert (
            "{conversations} conversations in all: {thumbs_down} thumbs-down, {escalation} escalations".format(
                **pattern
            )
            in card
        )
    for load in views["loads"]:
        counts = [
            load[name] for name in ("name", "read", "new", "updated", "repeated", "ignored", "quarantined")
        ]
        assert list(map(str, counts)) in rows_of(digest)
    assert "19 failed trials with an unconfirmed root cause" in text

    names = {
        "agent_quality": "The agent",
        "infrastructure": "The infrastructure",
        "eval_setup": "The test",
    }
    for row in views["buckets"]:
        assert f"{names[row['bucket']]}, {row['n']} of 19 trials" in text_of(triage)


def test_trend_bars_equal_pattern_daily(night):
    page = lxml.html.parse(file_of(night.reports, "digest", ".html"))
    cards = page.xpath("//p[contains(., 'no owner · P-')][following-sibling::dl[1]//svg]")
    assert len(cards) == 2
    for card in cards:
        bars = card.xpath("following-sibling::dl[1]//svg/rect")[1:]
        days_back = [27 - int(float(bar.get("x")) // 15) for bar in bars]
        pattern_id = card.text_content().split()[-1]
        assert days_back == night.column(
            f"SELECT DATE '{AS_OF}' - day FROM pattern_daily WHERE pattern_id = '{pattern_id}' ORDER BY day"
        )


def test_the_digest_opens_with_its_news_and_a_count_that_signals_confirm(night):
    (week,) = night.column(
        f"SELECT count(DISTINCT conversation_id) FROM signals WHERE local_day(occurred_at) > DATE '{AS_OF}' - 7"
    )
    rows = rows_of(file_of(night.reports, "digest", ".docx"))
    assert [row[0] for row in rows[:6]] == ["Sources", "New", "Spiking", "Regressed", "Resolved", "To review"]
    assert rows[6][0].startswith(f"{week} Conversations with a negative signal")


def test_the_triage_report_has_every_part_in_a_well_made_word_file(night):
    path = file_of(night.reports, "triage", ".docx")
    word = docx.Document(path)
    assert [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == "Heading 1"] == [
        *(
            "Top actions",
            "Score summary",
            "Readiness",
            "Infrastructure check",
            "Failure analysis",
            "Rationale",
        ),
        *("Failure-pattern log", "Systemic patterns", "Action items", "After triage", "Human review"),
        *("Retention", "About this report"),
    ]
    assert word.tables[0].cell(0, 0).text.startswith("ITERATE")
    scores = next(table for table in word.tables if table.cell(0, 0).text == "Test set")
    assert scores._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader")
    assert word.sections[0].footer._element.xpath(".//w:fldSimple[@w:instr='PAGE']")
    assert re.search(
        "Whose fault, and why.*parcel size.*Why these fixes.*parcel size.*Why this order", text_of(path)
    )
    for fact in ("inbox/results.csv", "Europe/Berlin", "Risk tier medium", "failtrail 0."):
        assert fact in text_of(path)


def test_failures_beyond_the_pages_are_all_in_the_spreadsheet(night):
    header, *rows = openpyxl.load_workbook(file_of(night.reports, "triage", ".xlsx"))["Failures"].values
    failed = night.column("SELECT trial_id FROM eval_trials WHERE agent_version = 'v2' AND outcome <> 'pass'")
    assert sorted(row[header.index("Trial id")] for row in rows) == sorted(failed)
    assert HOSTILE in [row[header.index("Actual")] for row in rows]
    with zipfile.ZipFile(file_of(night.reports, "triage", ".xlsx")) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("suffix", RENDERINGS)
def test_users_text_stays_plain_text(night, kind, suffix):
    path = file_of(night.reports, kind, suffix)
    assert HOSTILE in text_of(path)
    assert not set(CONTROLS) & set(text_of(path))
    if suffix != ".docx":
        assert not page_of(path).xpath(
            "//script | //em | //*[@src] | //*[@href and not(starts-with(@href, '#'))]"
        )


def test_reports_are_kept_as_issued(night, copy):
    def files():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in copy.root.glob("reports/*/*")}

    issued, recorded = files(), copy.sql("FROM reports")
    again = copy.json("run", "--as-of", AS_OF)["reports"]
    assert again == [
        path.replace(str(night.root), str(copy.root)) for path in night.reports if "reeval" not in path
    ]
    assert (files(), copy.sql("FROM reports")) == (issued, recorded)

    pattern_id = copy.column("SELECT pattern_id FROM patterns ORDER BY priority DESC")[0]
    copy.cli("patterns", "set", pattern_id, "--title", "1. | # " + HOSTILE)
    renamed = copy.json("report", "--as-of", AS_OF)["reports"]
    assert file_of(renamed, "digest", ".md").name == f"shop-nightly-digest-{AS_OF}-2.md"
    assert "1. | # =HYPERLINK" in text_of(file_of(renamed, "digest", ".md"))
    assert issued.items() <= files().items()

    quiet = reports_of(copy, "2026-05-15")
    assert "1. | # =HYPERLINK" in text_of(file_of(quiet, "triage", ".md"))
    assert not [path for path in reports_of(copy, "2026-05-15") if "triage-2026-05-15-2" in path]
    text = text_of(file_of(quiet, "digest", ".md"))
    assert "What changed since 14 May" in text
    assert "Nothing new was loaded" in text

    copy.cli("ingest", copy.write("v3.csv", results([("v3", "2026-05-16", 0)])))
    shipped = reports_of(copy, "2026-05-16")
    assert "Version v3" in text_of(file_of(shipped, "triage", ".md"))
    assert copy.column("SELECT verdict FROM verdicts WHERE agent_version = 'v3'") == ["SHIP"]


def test_a_report_for_an_earlier_day_counts_nothing_later(copy, tmp_path):
    paths = copy.json("report", "--agent", "shop", "--as-of", "2026-05-06", "--out", tmp_path / "out")[
        "reports"
    ]
    text = text_of(file_of(paths, "digest", ".md"))
    assert file_of(paths, "digest", ".md").parent == tmp_path / "out"
    assert "4 conversations in all: 3 thumbs-down, 1 escalation" in text
    assert "Version v1" in text
    assert "refund" not in text.lower()
    assert (
        'no agent "shpo". The agents here are: shop.' in copy.cli("report", "--agent", "shpo", code=1).output
    )


def test_chinese_reports_keep_the_numbers_and_no_english_sentence(night, copy):
    for kind, name in zip(("nightly", "triage", "reevaluation"), KINDS, strict=True):
        paths = copy.json("report", kind, "--as-of", AS_OF, "--language", "zh")["reports"]
        chinese, english = (text_of(file_of(files, name, ".docx")) for files in (paths, night.reports))
        assert set(re.findall(r"[0-9.]+%", chinese)) == set(re.findall(r"[0-9.]+%", english))
        assert "关于本报告" in chinese
        own_words = re.sub("“.*?”", "", chinese)
        assert not re.search(r"\b(the|is|are|of|and)\b", own_words), own_words


def test_an_empty_workspace_is_told_how_to_begin(ws):
    paths = ws.json("run", "--as-of", AS_OF)["reports"]
    assert "in the workspace's inbox folder" in text_of(file_of(paths, "digest", ".docx"))
    for kind in KINDS[1:]:
        assert "INCONCLUSIVE" in text_of(file_of(ws.json("report", kind)["reports"], kind, ".html"))


def test_each_agent_has_files_of_its_own_with_safe_names(ws):
    names = ["Help Desk", "help/desk", "CON", "../客服:助手" + "x" * 300]
    ws.configure("".join(f'[agents."{name}".sets.a]\n' for name in names))
    paths = [path for path in ws.json("report")["reports"] if path.endswith(".md")]
    folders = {folder.name for folder in (ws.root / "reports").iterdir()}
    assert len(paths) == len(folders) == len(names)
    assert {"help-desk", "客服-助手" + "x" * 35} < folders
    assert all(re.fullmatch(r"\w[\w-]{0,50}", name) and name != "con" for name in folders)
    assert set(ws.json("report", "--agent", "help/desk")["reports"]) & set(paths)


def test_a_digest_says_when_the_run_could_not_look_for_patterns(copy):
    def execute(name, part, call):
        if name == "find patterns":
            raise FailtrailError("The model is missing.")
        if name == "write reports":
            call()

    night = nightly.run_night(copy.open(), copy.open().end_of(date(2026, 5, 15)), execute)
    text = text_of(file_of(map(str, night.reports), "digest", ".md"))
    assert "This digest is incomplete These steps of the run failed: find patterns." in text
    assert "No new spike" not in text
