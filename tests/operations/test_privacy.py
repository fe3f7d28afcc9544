import json
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from failtrail.flows.regression.running import suite_runs
from failtrail.flows.reviews import waiting
from failtrail.model.tables.privacy import REDACTION
from failtrail.operations.upgrading import note_edition
from failtrail.warehouse import reader, writing
from failtrail.warehouse.session import locked
from tests.flows.ingest.test_merging import result, signal
from tests.support.planted import ALL, PLANTED, leaks, plant

QUESTIONS = ["my refund has not arrived", "where is my refund", "the refund never arrived", "still no refund"]


@pytest.fixture
def uncompressed(monkeypatch):
    """Compression hides even live text from a search of the bytes."""
    connect = reader.duckdb.connect

    def plain(*args, config=None, **options):
        return connect(*args, config=(config or {}) | {"force_compression": "uncompressed"}, **options)

    monkeypatch.setattr(reader.duckdb, "connect", plain)


def test_no_planted_value_reaches_anything_that_failtrail_writes_or_prints(ws, tmp_path, uncompressed):
    ws.configure(f"[reports]\nshare_folder = '{tmp_path / 'share'}'")
    files = plant(ws)
    printed = ws.cli("ingest", *files, "--dry-run").output + ws.cli("run").output
    assert ws.column("SELECT count(*) FROM loads WHERE new > 0") == [len(files)]
    for format in ("copilot-studio", "promptfoo", "jsonl"):
        ws.cli("candidates", "export", "--format", format, "--out", tmp_path / "out", "--drafts")
    headless = ws.write("headless.csv", f"{ALL}\n{ALL}\n")
    printed += ws.cli("ingest", headless, code=1).output + ws.cli("status", code=None).output
    (tmp_path / "out/printed.txt").write_text(printed, encoding="utf-8")
    written = [
        ws.root / "db",
        ws.root / "reports",
        ws.root / "candidates",
        ws.root / "backups",
        tmp_path / "share",
        tmp_path / "out",
    ]
    assert leaks(written, [*PLANTED, "Okafor"]) == []


def test_erasure_leaves_no_byte_and_lists_what_it_may_not_alter(ws, tmp_path, uncompressed):
    from_home = os.path.relpath(tmp_path / "share", Path.home().resolve())
    ws.configure(f"[reports]\nshare_folder = '~/{from_home}'\nshare_views = []")
    hers = [
        signal(
            f"z{at}",
            user_id="zed@corp.example",
            user_message=f"{text} for the quokka saddle",
            comment="xylophone",
        )
        for at, text in enumerate(QUESTIONS)
    ]
    others = [signal(at, user_id=f"u{at}", user_message=text) for at, text in enumerate(QUESTIONS)]
    export = ws.write("inbox/signals.csv", [*hers, *others, hers[0] | {"kind": "?"}])
    messages = [
        {"role": "user", "content": "about my quokka saddle"},
        {"role": "assistant", "content": "No."},
    ]
    ws.write("inbox/talks.jsonl", [{"id": "cz0", "messages": messages}])
    ws.write("inbox/unrelated.csv", [signal(50)])
    ws.cli("run")
    backup = ws.json("backup")["backup"]
    kept = [ws.root / "db", ws.root / "candidates"]
    assert leaks(kept, ["quokka"])

    erased = ws.json("erase", "--user", "Zed@corp.example")
    assert (erased["signals"], erased["conversations"], erased["quarantined"]) == (4, 1, 1)
    assert leaks(kept, ["quokka", "Quokka", "xylophone"]) == []
    held = erased["still_held_by"]
    assert [Path(path).name for path in held["inbox"]] == ["signals.csv", "talks.jsonl"]
    assert held["backups"] == [backup]
    issued = [ws.root / "reports", tmp_path / "share"]
    assert {path for path, _ in leaks(issued, ["quokka", "Quokka"])} <= set(held["reports"])

    assert ws.json("ingest", export, "--agent", "other")["ignored"] == 5
    ws.cli("ingest", ws.root / "inbox")
    ws.cli("run")
    assert leaks(kept, ["quokka", "Quokka", "xylophone"]) == []
    assert ws.column("SELECT count(*) FROM signals WHERE agent = 'default' AND pattern_id NOT NULL") == [4]


def test_retention_drops_old_text_and_keeps_counts_and_patterns(ws, uncompressed):
    old = (datetime.now(UTC) - timedelta(days=100)).isoformat()
    rows = [
        signal(at, occurred_at=old, user_message=text, comment="xylophone")
        for at, text in enumerate(QUESTIONS)
    ]
    ws.write("inbox/s.csv", [*rows, signal(9, occurred_at=datetime.now(UTC).isoformat(), comment="recent")])
    ws.write("inbox/r.csv", [result(1, "fail", actual="xylophone", run_at=old), result(2, run_at=old)])
    ws.cli("run")
    history = ["FROM pattern_daily ORDER BY ALL", "SELECT signal_id, pattern_id FROM signals ORDER BY 1"]
    before, rates = [ws.sql(query) for query in history], ws.json("gate", code=None)["sets"]

    ws.configure("[privacy]\nretention_days = 90")
    ws.cli("run")
    ws.cli("ingest", ws.root / "inbox")
    ws.cli("run")
    assert leaks([ws.root / "db", ws.root / "candidates"], ["xylophone", "never arrived"]) == []
    assert [ws.sql(query) for query in history] == before
    assert ws.json("gate", code=None)["sets"] == rates
    assert ws.column("SELECT comment FROM signals WHERE comment NOT NULL") == ["recent"]


def test_an_unexpected_error_does_not_quote_the_data(ws, monkeypatch):
    def broken(*_):
        raise ValueError("cannot cast zofia.quill@mail.example")

    monkeypatch.delenv("FAILTRAIL_DEBUG")
    monkeypatch.setattr("failtrail.flows.nightly.group_items", broken)
    told = ws.cli("run", code=1).output + json.dumps(ws.json("status", code=1))
    assert "find patterns" in told and "ValueError" in told and "zofia" not in told


def test_an_erased_conversation_without_a_time_does_not_return_in_a_later_download(ws):
    talk = {"id": "c1", "user_id": "zed", "messages": [{"role": "user", "content": "my quokka saddle"}]}
    ws.cli("ingest", ws.write("talks.jsonl", [talk]))
    refused = {"name": "1", "action": "set_pattern", "arguments": {}, "problem": "No such pattern."}
    ws.write("db/waiting/1.json", refused | {"summary": "Rename to: my quokka saddle"})
    ws.cli("erase", "--user", "zed")
    assert not list((ws.root / "db/waiting").iterdir())
    assert ws.json("ingest", ws.write("talks (1).jsonl", [talk]))["ignored"] == 1


def test_the_reason_for_a_decision_is_redacted(ws):
    ws.cli("release", "default", "v1", "--reason", f"asked for by {PLANTED[0]}")
    assert ws.column("SELECT reason FROM decisions")[0].startswith("asked for by [EMAIL_")


def test_a_person_is_erased_by_any_identifier_that_the_source_gave(ws):
    ticket = {"subject": "Refund", "status": "open", "created_at": "2026-03-02T10:00:00Z"}
    tickets = [
        ticket | {"id": 1, "requester_id": 7, "description": "my quokka saddle"},
        ticket | {"id": 2, "requester_id": 8, "description": "ask zed@corp.example"},
    ]
    users = [{"id": 7, "name": "Zed Quill", "email": "zed@corp.example"}]
    first = ws.write("tickets.json", {"tickets": tickets, "users": users, "end_of_stream": True})
    later = ws.write("later.json", {"tickets": [tickets[0] | {"id": 3}], "end_of_stream": True})
    ws.cli("ingest", first, later, "--agent", "shop")
    assert ws.json("erase", "--user", "Zed@corp.example", "--reason", "for zed@corp.example")["signals"] == 2
    assert ws.column("SELECT source_id FROM store.signal_records") == ["2"]
    assert leaks([ws.root / "db"], ["quokka", "zed@corp"]) == []


def test_what_a_person_types_or_names_a_file_is_redacted(ws):
    export = ws.write("inbox/Margarethe_Oyelaran feedback.csv", [signal(1), signal(2, kind="?")])
    ws.cli("run")
    [digest] = ws.root.glob("reports/*/*.md")
    assert "feedback.csv" in digest.read_text(encoding="utf-8")
    assert leaks([ws.root / "reports"], ["Oyelaran"]) == []
    assert ws.json("ingest", export)["repeated"] == 1

    with locked(ws.open()):
        typed = {"pattern_id": "P-1", "changes": {"title": ALL, "owner": "Dana Whitlock"}}
        waiting.submit(ws.open(), "set_pattern", "Set title", actor="me", reason=ALL, **typed)
    assert leaks([ws.root / "db/waiting"], PLANTED) == []
    assert waiting.waiting(ws.open())[0].arguments["changes"]["owner"] == "Dana Whitlock"


def test_nothing_is_stored_without_the_name_model(ws):
    ws.configure("[privacy]\nname_model = './no-model'")
    export = ws.write("s.csv", [signal(1, user_message="Tobias Wrenfield called")])
    assert "name_model under [privacy]" in ws.cli("ingest", export, code=None).output
    assert leaks([ws.root / "db"], ["Wrenfield"]) == []


def test_changed_settings_reach_what_is_stored_and_keep_ids_and_decisions(ws, uncompressed):
    ws.configure("[privacy]\nnames = false")
    asked = [f"Tobias Wrenfield says {text}, card MB-20418" for text in QUESTIONS]
    ws.write("inbox/s.csv", [signal(at, user_message=text) for at, text in enumerate(asked)])
    ws.cli("run")
    [pattern] = ws.column("SELECT pattern_id FROM patterns")
    ws.cli("candidates", "approve", pattern, "--reason", "Tobias Wrenfield agreed")
    ws.cli("candidates", "export", "--format", "promptfoo")
    kept = [
        "SELECT signal_id, pattern_id FROM signals ORDER BY 1",
        "SELECT decision_id, subject_id, value FROM decisions ORDER BY 1",
        "SELECT candidate_id, status FROM candidates WHERE status = 'approved' ORDER BY 1",
    ]
    before, written = [ws.sql(query) for query in kept], ["db", "reports", "candidates", "backups"]
    assert all(leaks([ws.root / folder], ["Wrenfield"]) for folder in written)

    ws.configure("[privacy]\npatterns = { member = 'MB-[0-9]{5}' }")
    ws.cli("run")
    assert leaks([ws.root / folder for folder in written], ["Wrenfield", "wrenfield", "MB-20418"]) == []
    assert [ws.sql(query) for query in kept] == before
    assert ws.json("ingest", ws.root / "inbox/s.csv")["repeated"] == len(asked)


def test_the_first_command_after_an_upgrade_redacts_what_is_stored(ws, uncompressed):
    ws.configure("[privacy]\nnames = false")
    ws.cli("ingest", ws.write("s.csv", [signal(1, comment="Tobias Wrenfield was rude")]))
    with writing(ws.open()) as db:
        db.replace(REDACTION, [{"edition": 1}])
    note_edition(ws.open(), 1)
    ws.configure("")
    assert "Backups that you made yourself" in ws.cli("sql", "FROM signals").stderr
    assert leaks([ws.root / "db"], ["Wrenfield"]) == []


def test_what_a_runner_writes_is_redacted(ws):
    results = ws.write("results.csv", [result(1, actual=ALL)])
    script = "import shutil, sys; shutil.copy(*sys.argv[1:]); sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"
    command = json.dumps([sys.executable, "-c", script, str(results), "{out}"])
    ws.configure(f"[reevaluate.runners.default]\ncommand = {command}")
    [run] = suite_runs(ws.open(), None, None)
    run.run()
    assert "[EMAIL_" in (run.folder / "results-1.log").read_text(encoding="utf-8")
    assert leaks([ws.root / "candidates"], PLANTED) == []
