"""Headless Chromium, driven by what a person sees."""

import os
import shutil

import pytest
from driver import wait_for

webdriver = pytest.importorskip("selenium.webdriver")
exceptions = pytest.importorskip("selenium.common.exceptions")


class Browser:
    def __init__(self):
        chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not chromium or not driver:
            pytest.skip("chromium and chromedriver are not installed")
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        flags = """headless disable-gpu disable-quic no-first-run disable-background-networking
            disable-component-update disable-sync disable-dev-shm-usage no-proxy-server
            window-size=1280,900"""
        for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            service=webdriver.chrome.service.Service(driver), options=options
        )

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find(self, selector):
        return wait_for(lambda: self.all(selector))[-1]

    def use(self, selector, action, by="css selector"):
        """Waits until `action` gives something for the last such element, and returns that."""

        def attempt():
            found = self.driver.find_elements(by, selector)
            try:
                return found and action(found[-1])
            except exceptions.WebDriverException:  # replaced, or not yet usable
                return False

        return wait_for(attempt)

    def read(self, selector):
        return self.use(selector, lambda element: element.text)

    def click(self, label):
        """The last link or button whose text has `label`, which is the open dialog's if any."""
        path = f'(//a | //button)[contains(., "{label}")]'
        self.use(path, lambda element: not element.click(), by="xpath")

    def type(self, selector, text):
        field = self.find(selector)
        field.clear()
        field.send_keys(text)

    def text(self):
        return self.driver.execute_script("return document.body.innerText")

    def see(self, text):
        wait_for(lambda: text in self.text())

    def script_errors(self):
        return [line for line in self.driver.get_log("browser") if line["source"] != "network"]
