import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

import arpad


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "arpad", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.send_signal(signal.SIGINT)
            log = server.communicate(timeout=30)[1]
        assert "Traceback" not in log, log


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
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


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
