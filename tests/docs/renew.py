"""Brings the manual up to date: python -m tests.docs.renew [reference] [GUIDE]... [pictures].

With no names it renews the reference pages and every guide. Read the difference afterwards, since the
sentences around an output may need to change with it.
"""

import shutil
import sys
import tempfile
import threading
from pathlib import Path

from failtrail.review.server import ReviewServer
from tests.support import reference
from tests.support.driver import Driver
from tests.support.guides import DOCS, GUIDES, Reader


def renew_reference(folder: Path) -> None:
    for path, text in reference.pages(Driver(folder).init()).items():
        path.write_text(text, encoding="utf-8")


def renew_guide(path: Path, folder: Path) -> None:
    path.write_text(Reader(folder).follow(path.read_text(encoding="utf-8")), encoding="utf-8")


def renew_pictures(folder: Path) -> None:
    """The review page and the digest, from the demo. This needs Chromium on PATH."""
    from playwright.sync_api import sync_playwright

    demo = Driver(folder / "demo")
    digest = next(Path(path) for path in demo.json("demo")["reports"] if path.endswith(".html"))
    server = ReviewServer(demo.open(), "Priya")
    threading.Thread(target=server.run, daemon=True).start()
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, address, width in (("review", server.url, 1280), ("digest", digest.as_uri(), 1000)):
            page = browser.new_page(viewport={"width": width, "height": 1000})
            page.goto(address)
            page.screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    jobs = {"reference": renew_reference}
    jobs |= {path.stem: lambda folder, path=path: renew_guide(path, folder) for path in GUIDES}
    names = sys.argv[1:] or list(jobs)
    jobs["pictures"] = renew_pictures
    if unknown := set(names) - jobs.keys():
        sys.exit(f"There is no {', '.join(unknown)}. Choose from {', '.join(jobs)}.")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](Path(folder))
        print(f"Renewed {name}.")
