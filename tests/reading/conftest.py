import re
import shlex

import pytest

import arpad


@pytest.fixture
def read(write):
    """Reads text as a file."""
    return lambda content, name="games.csv", **options: arpad.read(write(content, name), **options)


@pytest.fixture
def rows(read):
    """Some columns of the played matches in a text; by default the sides and the result."""

    def rows(content, columns="home away result", **options):
        return read(content, **options).table().select(columns.split()).rows()

    return rows


@pytest.fixture
def suggestions(run):
    """The options in each piece of advice that `rate` stops with."""

    def suggestions(*arguments):
        stopped = run("rate", *arguments)
        assert stopped.status == 2, stopped.err
        return [shlex.split(each) for each in re.findall(r"Use (--.*?) if ", stopped.err)]

    return suggestions
