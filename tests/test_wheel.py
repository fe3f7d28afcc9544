import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = [link.name for link in (ROOT / ".typing/failtrail").iterdir()]
# Runs the installed entry point with the checkout out of reach, and with no network.
INSTALLED = """
import sys
def refuse(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("NETWORK", details, file=sys.stderr)
        raise OSError("the network is cut off")
sys.addaudithook(refuse)
from importlib.metadata import distribution
(script,) = distribution("failtrail").entry_points
assert sys.modules[script.load().__module__].__file__.startswith(sys.path[1])
script.load()()
"""


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_demo_runs_from_the_wheel_with_no_network_and_keeps_its_files_private(ws, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "failtrail-demo*")
    )
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=source, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    files = [path.relative_to(source) for folder in FOLDERS for path in (source / folder).rglob("*.*")]
    assert [path for path in files if not (site / "failtrail" / path).exists()] == []

    asked = [
        {"occurred_at": "2026-03-02", "kind": "comment", "user_message": text}
        for text in ("no refund", "refund")
    ]
    ws.write("inbox/s.csv", asked)
    ws.cli("run")  # caches the model
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    demo = subprocess.run(
        [sys.executable, "-S", "-c", INSTALLED, "demo", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0 and "NETWORK" not in demo.stderr, demo.stderr
    assert {Path(path).suffix for path in json.loads(demo.stdout)["reports"]} >= {".docx", ".html", ".md"}
    if os.name == "posix":
        assert [
            path for path in (tmp_path / "failtrail-demo").rglob("*") if path.stat().st_mode & 0o077
        ] == []
