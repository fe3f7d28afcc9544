"""The demo, made once for all the tests that use it."""

import shutil
from functools import cache

from tests.support.driver import Driver, put_back


@cache
def _saved(folder):
    (folder / "demo-output.txt").write_text(Driver(folder / "demo").cli("demo").stdout, encoding="utf-8")
    return shutil.copytree(folder / "demo", folder / "saved-demo")


def demo(factory):
    return put_back(_saved(factory.getbasetemp()), factory)
