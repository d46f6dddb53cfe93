"""Runs the examples in the README and the docs, in a folder that holds the sample as league.csv.

In a `console` block, each `$ arpad` line must succeed and print the lines shown under it. `python` blocks run in order.
A block with `title="NAME"` is saved as that file. `data/` is the folder of real results.
The examples of version 0.1.0 must still run too.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import arpad
from arpad.cli import BY_NAME, application
from arpad.cli.commands import options_for

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def has_examples(page):
    return any(kind in ("console", "python") for kind, _, _ in BLOCK.findall(page.read_text(encoding="utf-8")))


def without_output(page):
    """Each command, program and file."""
    found = []
    for kind, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "console":
            found += re.findall(r"^\$ arpad .*", body.replace("\\\n", " "), re.MULTILINE)
        elif title or kind == "python":
            found.append((title, body))
    return set(found)


def is_outdated(released):
    """Otherwise, one of today's pages runs all that it would."""
    return not any(without_output(released) <= without_output(page) for page in PAGES)


CURRENT = set().union(*map(without_output, PAGES))
EXAMPLES = [*filter(has_examples, PAGES), *filter(is_outdated, sorted(ROOT.glob("tests/released/examples/*/*.md")))]


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, run, tmp_path, request):
    shutil.copy(arpad.SAMPLE, tmp_path / "league.csv")
    variables = {}
    for kind, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind in ("console", "python") and "data/" in body and not (tmp_path / "data").exists():
            (tmp_path / "data").symlink_to(request.getfixturevalue("data"))
        if title:
            (tmp_path / title).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(body, variables)
        elif kind == "console":
            for example in body.replace("\\\n", " ").split("$ arpad ")[1:]:
                command, *shown = example.splitlines()
                if (
                    page not in PAGES
                    and f"$ arpad {command}" in CURRENT
                    and not re.search("--(save|output)|^init", command)
                ):
                    continue
                done = run(*shlex.split(command, comments=True))
                assert done.status == 0, f"{command}: {done.err}"
                printed = [line.split() for line in (done.out + done.err).splitlines()]
                for line in shown:
                    assert line.strip() in ("", "...") or line.split() in printed, f"{command}:\n{done.out}{done.err}"


def test_the_reference_is_complete():
    words = set(re.findall(r"[\w-]+", (ROOT / "docs/reference.md").read_text(encoding="utf-8")))
    app = application({name: options_for(each) for name, each in BY_NAME.items()})
    commands = typer.main.get_command(app).commands
    options = {each.opts[0] for command in commands.values() for each in command.params if each.opts[0][0] == "-"}
    assert {*commands, *options, *arpad.__all__} - words == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
