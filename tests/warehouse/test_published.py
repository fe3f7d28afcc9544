import _thread
import io
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from signal import SIGINT, default_int_handler
from signal import signal as on_signal

import duckdb
import polars as pl
import pytest

from failtrail.model.tables.facts import NIGHTS
from failtrail.warehouse import reading, writing
from tests.flows.ingest.test_merging import signal
from tests.support.driver import Driver

HOLD = """
import duckdb, sys
client = duckdb.connect(sys.argv[1], read_only=True)
for _ in sys.stdin:
    print(client.execute("SELECT count(*) FROM signals").fetchone()[0], flush=True)
"""


def published_ids(ws):
    with duckdb.connect(ws.open().published_file, read_only=True) as client:
        return [name for (name,) in client.sql("SELECT source_id FROM signals ORDER BY 1").fetchall()]


def test_a_client_that_keeps_the_published_copy_open_blocks_nothing_and_keeps_its_commit(ws):
    ws.cli("ingest", ws.write("first.csv", [signal(0)]))
    command = [sys.executable, "-c", HOLD, ws.json("status")["published"]]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as client:

        def count():
            print(file=client.stdin)
            return int(client.stdout.readline())

        assert count() == 1
        ws.cli("ingest", ws.write("s.csv", [signal(1), signal(2)]))
        ws.cli("loads", "retract", 1)
        assert (count(), published_ids(ws)) == (1, ["s1", "s2"])


def test_a_writer_blocks_no_reader_and_a_second_writer_is_told(ws):
    ws.configure("[schedule]\nwait_seconds = 0.1")
    holding, done = threading.Event(), threading.Event()

    def hold():
        with writing(ws.open()) as db:
            db.insert(NIGHTS, [{"flow": "nightly"}])
            holding.set()
            done.wait(60)

    thread = threading.Thread(target=hold)
    thread.start()
    holding.wait(60)
    try:
        assert ws.sql("FROM nights") == []
        assert "Another failtrail process" in ws.cli("ingest", ws.write("s.csv", [signal(1)]), code=1).stderr
    finally:
        done.set()
        thread.join()
    assert len(ws.sql("FROM nights")) == 1


def test_sql_cannot_write_or_reach_other_files(ws, tmp_path):
    published = ws.open().published_file.parent
    for query in [
        "DELETE FROM store.loads",
        "DROP VIEW signals",
        "CREATE TABLE t AS SELECT 1; SELECT 1",
        f"COPY (SELECT 1) TO '{published}/planted.csv'",
        f"EXPLAIN ANALYZE COPY (SELECT 1) TO '{published}/planted.csv'",
        f"COPY (PIVOT (SELECT 1 k) ON k) TO '{published}/planted.csv'",
        f"ATTACH '{tmp_path}/planted.duckdb'",
        f"FROM read_text('{ws.open().secret_file}')",
        "",
    ]:
        ws.cli("sql", query, code=1)
    assert list(tmp_path.rglob("planted*")) == []


def test_sql_formats(ws):
    query = "SELECT 1 AS n, 'a,\x1b[31mb' AS text, 2 AS n"
    assert ws.sql(query) == [{"n": 1, "text": "a,\x1b[31mb", "n_1": 2}]
    assert "\x1b" not in ws.cli("sql", query).stdout
    assert ws.cli("sql", "SELECT -1 n, '=a,b' t", "--format", "csv").stdout == 'n,t\n-1,"\'=a,b"\n'
    parquet = ws.cli("sql", "SELECT 7 AS n", "--format", "parquet").stdout_bytes
    assert pl.read_parquet(io.BytesIO(parquet))["n"].to_list() == [7]
    assert ws.sql("PIVOT (SELECT 'a' AS k, 1 AS v) ON k USING sum(v)") == [{"a": 1}]


def test_every_public_view_and_column_is_documented(ws):
    with duckdb.connect(ws.json("status")["published"], read_only=True) as client:
        bare = client.sql(
            """SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal AND comment IS NULL
            UNION ALL SELECT table_name || '.' || column_name FROM duckdb_columns()
            WHERE schema_name = 'main' AND NOT internal AND comment IS NULL"""
        )
        assert bare.fetchall() == []


@pytest.mark.parametrize("name", ["moved", "it's [odd] a=b"])
def test_a_copied_workspace_reads_its_own_rows(ws, tmp_path, name):
    ws.cli("ingest", ws.write("s.csv", [signal(1)]))
    copy = Driver(shutil.copytree(ws.root, tmp_path / name))
    ws.cli("loads", "retract", 1)
    assert published_ids(copy) == copy.column("SELECT source_id FROM signals") == ["s1"]


def test_changed_partitions_are_renewed_and_damaged_copies_heal(ws, monkeypatch):
    monkeypatch.setattr("failtrail.warehouse.writer.PARTITION_ROWS", 2)
    monkeypatch.setattr("failtrail.warehouse.writer._ENOUGH_ROWS", 1)
    ws.cli("ingest", ws.write("a.csv", [signal(number) for number in range(3)]))
    ws.cli("ingest", ws.write("b.csv", [signal(7), signal(8)]))
    assert published_ids(ws) == ["s0", "s1", "s2", "s7", "s8"]
    for path in ws.open().published_file.parent.iterdir():
        path.chmod(0o600)
        path.write_bytes(b"cut short")
    assert "made again" in ws.cli("sql", "FROM signals", code=1).stderr
    ws.cli("loads", "retract", 1)
    assert published_ids(ws) == ws.column("SELECT source_id FROM signals ORDER BY 1") == ["s7", "s8"]


def test_readers_never_fail_or_see_part_of_a_commit_while_a_writer_publishes(ws):
    workspace = ws.open()

    def write():
        for number in range(12):
            with writing(workspace) as db:
                db.insert(NIGHTS, [{"flow": "nightly"}])
                db.decide("release", str(number), "at", None, actor="test")

    def read():
        counts = set()
        while not writer.done():
            with reading(workspace) as db:
                counts.add((db.select("nights").count(), db.select("store.decisions").count()))
        return counts

    with ThreadPoolExecutor(3) as pool:
        writer = pool.submit(write)
        readers = [pool.submit(read) for _ in range(2)]
    seen = {counts for reader in readers for counts in reader.result()}
    assert writer.result() is None
    assert len(seen) > 1 and all(nights == decisions for nights, decisions in seen)


def test_ctrl_c_during_a_query_stops_the_command(ws):
    # A test run that was started in the background ignores Ctrl+C.
    on_signal(SIGINT, default_int_handler)
    with pytest.raises(KeyboardInterrupt), reading(ws.open()) as db:
        threading.Timer(0.2, _thread.interrupt_main).start()
        db.value("SELECT count(*) FROM range(100_000_000_000)")


def test_a_reader_sees_one_commit_however_many_follow(ws):
    ws.cli("ingest", ws.write("a.csv", [signal(1)]))
    with reading(ws.open()) as db:
        ws.cli("ingest", ws.write("b.csv", [signal(2)]))
        assert (db.select("signals").count(), db.select("loads").count()) == (1, 1)
