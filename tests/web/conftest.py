import re

import pytest
from browsing import chromium, serving

import arpad


@pytest.fixture(scope="session")
def serve():
    """Starts the real command on a free port, and gives a client of it."""
    return serving


@pytest.fixture(scope="package")
def league():
    with serving(arpad.SAMPLE) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test on any console error, dialog or request to another host."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        is_local = re.compile(r"http://127\.0\.0\.1:|file:|data:|blob:").match
        page.on("request", lambda request: is_local(request.url) or faults.append(request.url))
        yield page
    assert faults == []
