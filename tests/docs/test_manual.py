"""What the manual names must exist: pages, headings, commands, options and settings."""

import re
import shlex
import tomllib

import click
import pytest

from failtrail.cli.main import failtrail
from failtrail.model.settings import Settings
from tests.support import reference
from tests.support.guides import DOCS

READMES = sorted(DOCS.parent.glob("README*.md"))
PAGES = {path: path.read_text(encoding="utf-8") for path in [*READMES, *sorted(DOCS.rglob("*.md"))]}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(DOCS.parent)))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", PAGES[page])


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\b[^\n]*\n(.*?)^```$", PAGES[page])


def links(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / (target or page.name)).resolve(), heading


def headings(page):
    titles = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_reference_pages_are_current(ws):
    stale = [path.name for path, text in reference.pages(ws).items() if PAGES[path] != text]
    assert not stale, f"Run `{reference.RENEW} reference`."


@each_page
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{heading}"
        for target, heading in links(page)
        if not target.exists() or (heading and heading not in headings(target))
    ]
    assert not broken


@pytest.mark.parametrize("readme", READMES, ids=lambda path: path.name)
def test_each_readme_leads_to_every_page(readme):
    assert PAGES.keys() - {target for target, _ in links(readme)} == {readme}


@each_page
def test_commands_and_their_options_exist(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    for line in lines + re.findall(r"`([^`\n]+)`", prose(page)):
        if not re.match(r"failtrail (?!COMMAND)", line):
            continue
        context = click.Context(command := failtrail)
        for word in shlex.split(re.sub(r" -w \S+", "", line), comments=True)[1:]:
            if word.startswith("--"):
                options = [
                    name for one in command.get_params(context) for name in one.opts + one.secondary_opts
                ]
                assert word in options, line
            elif isinstance(command, click.Group):
                command = command.get_command(context, word)
                assert command, line


@each_page
def test_examples_of_settings_are_valid(page):
    for block in blocks(page, "toml"):
        Settings.model_validate(tomllib.loads(block))
