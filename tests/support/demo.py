"""The demo, made once for all the tests that use it."""

import shutil
from functools import cache

from tests.support.driver import Driver


@cache
def _saved(folder):
    (folder / "demo-output.txt").write_text(Driver(folder / "demo").cli("demo").stdout, encoding="utf-8")
    return shutil.copytree(folder / "demo", folder / "saved-demo")


def demo(factory):
    """Put back at the same path each time, since a workspace that has moved is published anew."""
    saved = _saved(factory.getbasetemp())
    root = saved.with_name("demo")
    root.rename(factory.mktemp("used") / "demo")
    return Driver(shutil.copytree(saved, root))
