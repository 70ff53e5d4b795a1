"""Drives WebKitGTK, which shares its engine with Safari, through Selenium."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urljoin

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.file_detector import UselessFileDetector
from selenium.webdriver.remote.remote_connection import RemoteConnection
from selenium.webdriver.webkitgtk.service import Service

from tests.support.server import eventually

# The window can't be narrower.
PHONE_SIZE = 447, 844
# The driver has no way to read the console, so each page is given listeners at the first look at it.
_NOTE_ERRORS = """
  window.noteError ??= ({ type, message, reason, blockedURI }) =>
    (sessionStorage.errors = `${sessionStorage.errors ?? ""}${type}: ${message ?? reason ?? blockedURI}\\n`);
  for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
    addEventListener(type, noteError);
  }
"""
_VISIBLE = """
  const [selector, text] = arguments;
  const name = (each) => `${each.ariaLabel ?? ""} ${each.textContent}`;
  const isIt = (each) => each.checkVisibility({ visibilityProperty: true }) && name(each).includes(text);
  const found = document.readyState === "complete" && [...document.querySelectorAll(selector)].find(isIt);
  return found && !found.getAnimations().length && !found.closest(".sheet")?.getAnimations().length && found;
"""


@contextmanager
def virtual_display():
    """Yield the name of a new X display."""
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    # It would reset whenever its last client has left, and refuse the next one meanwhile.
    command.append("-noreset")
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as xvfb:
        os.close(writing)
        try:
            with open(reading) as pipe:
                number = pipe.readline().strip()
            assert number, "Xvfb did not start."
            yield f":{number}"
        finally:
            xvfb.terminate()


@contextmanager
def started_webkit(url, display, *arguments):
    """Yield a browser with empty storage, for the server at `url`."""
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    for argument in ("--automation", *arguments):
        options.add_argument(argument)
    env = os.environ | {"DISPLAY": display, "NO_AT_BRIDGE": "1"}
    service = Service(shutil.which("WebKitWebDriver"), env=env)
    service.start()
    try:
        config = ClientConfig(service.service_url, proxy=Proxy({"proxyType": ProxyType.DIRECT}), timeout=60)
        with webdriver.Remote(RemoteConnection(client_config=config), options=options) as driver:
            driver.file_detector = UselessFileDetector()
            driver.set_window_size(*PHONE_SIZE)
            yield WebKit(driver, url)
    finally:
        service.stop()


class WebKit:
    """Each method waits until its element is there."""

    def __init__(self, driver, url):
        self.driver = driver
        self._url = url

    def open(self, path):
        self.driver.get(urljoin(self._url, path))

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, script, *arguments):
        """Return what the script gives once that is true. Between two pages it can't run."""

        def attempt():
            with suppress(WebDriverException):
                return self.run(_NOTE_ERRORS + script, *arguments)

        return eventually(attempt, seconds=30)

    def until_saved(self, path, text):
        """Wait until the service worker's copy of a page has the text."""
        script = "return caches.match(arguments[0]).then((copy) => copy?.text())"
        eventually(lambda: text in (self.run(script, urljoin(self._url, path)) or ""), seconds=30)

    def find(self, selector, text=""):
        return self.until(_VISIBLE, selector, text)

    def tap(self, text, selector="a, button, label"):
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        element.click()

    def fill(self, selector, text):
        field = self.find(selector)
        field.clear()
        field.send_keys(text)

    def choose(self, selector, file):
        self.driver.find_element(By.CSS_SELECTOR, selector).send_keys(str(file))

    def script_errors(self):
        return self.run("return sessionStorage.errors ?? ''")
