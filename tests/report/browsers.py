"""One small way to drive either browser as a reader does. Playwright cannot drive the Firefox that Debian ships."""

import gc
import json
import shutil
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import pytest


class Browser:
    """Selectors are CSS. `trouble` gathers the page's errors, and any request that Chromium sees it make."""

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline, self.trouble()
            time.sleep(0.03)
        return found

    def texts(self, selector):
        return self.run("selector => [...document.querySelectorAll(selector)].map(own => own.innerText)", selector)

    def text(self, selector):
        return " ".join(" ".join(self.texts(selector)).split())

    def mark(self, selector, text):
        """A selector for the first such element that has just this text."""
        script = """([selector, text]) => {
            document.querySelector("[data-marked]")?.removeAttribute("data-marked");
            [...document.querySelectorAll(selector)].find(own => own.textContent === text).dataset.marked = "";
        }"""
        self.run(script, [selector, text])
        return "[data-marked]"

    def settle(self):
        """Wait for what a click set off to be drawn."""
        self.run(
            "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
        )

    def go(self, place):
        self.run("place => { location.hash = place }", place)
        self.settle()

    def chart(self, selector, number=0):
        """The series of a chart, once it has been scrolled to and drawn."""
        script = """([selector, number]) => {
            const box = document.querySelectorAll(`${selector} .chart`)[number];
            box.scrollIntoView({block: "center"});
            return JSON.stringify(window.echarts.getInstanceByDom(box)?.getOption().series) ?? null;
        }"""
        return json.loads(self.until(lambda: self.run(script, [selector, number])))


class Chromium(Browser):
    def __init__(self, page):
        self.page, self._trouble = page, []
        page.on("console", lambda message: self._trouble.append(message.text))
        page.on("pageerror", self._trouble.append)
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or self._trouble.append(sent.url))

    def trouble(self):
        return self._trouble

    def open(self, path, width=1366):
        self._trouble.clear()
        self.page.set_viewport_size({"width": width, "height": 768})
        self.page.goto("about:blank")
        self.page.goto(path.as_uri())

    def run(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def point_at(self, x, y, click=False):
        (self.page.mouse.click if click else self.page.mouse.move)(x, y)
        self.settle()

    def type(self, selector, text):
        self.page.fill(selector, text)

    def choose(self, selector, text):
        self.page.select_option(selector, label=text)

    def download(self, selector):
        with self.page.expect_download() as saved:
            self.click(selector)
        return Path(saved.value.path()).read_bytes()


class Firefox(Browser):
    def __init__(self, marionette, downloads):
        self.marionette, self.downloads = marionette, downloads

    def trouble(self):
        return self.run("() => window.trouble")

    def open(self, path, width=1366):
        self.marionette.set_window_rect(width=width, height=860)
        self.marionette.navigate("about:blank")
        self.marionette.navigate(path.as_uri())
        self.run("() => { window.trouble = []; window.onerror = message => { window.trouble.push(message) } }")

    def run(self, function, argument=None):
        return self.marionette.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def _find(self, selector):
        self.run("selector => document.querySelector(selector).scrollIntoView({block: 'center'})", selector)
        return self.marionette.find_element("css selector", selector)

    def click(self, selector):
        self._find(selector).click()
        self.settle()

    def point_at(self, x, y, click=False):
        mouse = self.marionette.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(x, y)
        (mouse.click() if click else mouse).perform()
        self.settle()

    def type(self, selector, text):
        box = self._find(selector)
        box.clear()
        box.send_keys(text)

    def choose(self, selector, text):
        self.marionette.find_element("css selector", self.mark(f"{selector} option", text)).click()

    def download(self, selector):
        self.click(selector)
        # Firefox makes an empty file first, and fills it from another.
        (path,) = self.until(lambda: len(files := [*self.downloads.iterdir()]) == 1 and _is_whole(*files) and files)
        content = path.read_bytes()
        path.unlink()
        return content


def _is_whole(path):
    return path.suffix != ".part" and path.stat().st_size > 0


@contextmanager
def chromium(program, folder):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as launched:
        yield Chromium(launched.new_page(offline=True))


@contextmanager
def firefox(program, folder):
    (downloads := folder / "downloads").mkdir()
    prefs = {"network.dns.disabled": True, "browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    prefs |= {"browser.download.alwaysOpenPanel": False, "browser.download.viewableInternally.enabledTypes": ""}
    # The driver imports telnetlib, and leaves a socket open each time that Firefox is not yet listening.
    with warnings.catch_warnings(action="ignore"):
        driver = pytest.importorskip("marionette_driver.marionette")
        marionette = driver.Marionette(bin=program, port=0, headless=True, prefs=prefs, gecko_log=str(folder / "log"))
        gc.collect()
    try:
        marionette.start_session()
        yield Firefox(marionette, downloads)
    finally:
        marionette.cleanup()


def launch(name, folder):
    start, programs = BROWSERS[name]
    program = next(filter(None, map(shutil.which, programs)), None)
    return start(program or pytest.skip(f"There is no {name} on PATH"), folder)


BROWSERS = {"chromium": (chromium, ["chromium", "chromium-browser"]), "firefox": (firefox, ["firefox-esr", "firefox"])}
