import os
import time

import psutil
import pytest

from failtrail.flows.conversations import reading
from tests.flows.ingest.test_merging import signal
from tests.support import chats


@pytest.mark.filterwarnings("ignore")
@pytest.mark.thorough
def test_a_dask_cluster_gives_the_local_result_even_when_a_worker_is_killed(ws, tmp_path, monkeypatch):
    import shutil
    import threading

    from distributed import Client, LocalCluster

    from tests.support.driver import Driver

    subjects = ["my card was declined at {}", "reset the password for {}", "track my parcel to {}"]
    for day, subject in enumerate(subjects * 2):
        rows = [signal(f"{day}-{n}", user_message=subject.format(f"place {day} {n}")) for n in range(60)]
        ws.write(f"inbox/{day}.csv", rows)
    monkeypatch.setattr(reading, "BATCH", 20)
    ws.write("inbox/chats.jsonl", chats.planted("telco", chats.FAULTS, each=2, sound=12))
    spread = Driver(shutil.copytree(ws.root, tmp_path / "spread"))
    ws.cli("run")

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        spread.configure(f'[schedule]\ndask_scheduler = "{cluster.scheduler_address}"')
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 120
            while not killed and time.monotonic() < deadline:
                for worker in [worker for worker, tasks in client.processing().items() if tasks][:1]:
                    psutil.Process(pids[worker]).kill()
                    killed.append(worker)
                time.sleep(0.02)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        spread.cli("run")
        killer.join()
    assert killed
    for read in ("FROM findings ORDER BY ALL", "SELECT source_id, position, risk FROM turns ORDER BY ALL"):
        assert spread.sql(read) == ws.sql(read) != []
    rows = "SELECT signal_id, user_message, pattern_id FROM signals ORDER BY ALL"
    assert spread.sql(rows) == ws.sql(rows)
    assert all(row["pattern_id"] for row in ws.sql(rows))
