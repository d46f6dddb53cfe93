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
