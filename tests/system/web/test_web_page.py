"""The page's flows, in a real browser."""

import signal

import pytest
from driver import TESTDATA, free_port, need_plugin, wait_for
from web_browser import Browser, webdriver
from web_rig import serving, typed_site

Keys = webdriver.Keys
MARKUP = "<img src=x><b>bold</b>"


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium):
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.script_errors() == []


def test_signing_in_then_an_alert_arrives_and_is_acknowledged(page, tmp_path):
    with typed_site(tmp_path, token="correct-horse") as site:
        page.driver.get(site.url)
        page.type("[type=password]", "mistyped" + Keys.ENTER)
        page.see("not the token")
        page.type("[type=password]", "correct-horse" + Keys.ENTER)
        page.see("No alerts")
        site.frame(camera=MARKUP, box=[439, 117, 82, 20], plate="LM19CZE")
        site.alert("a1", "KT58RXV", camera=MARKUP, note=MARKUP)
        assert page.read(".camera text.box") == "LM19CZE"
        assert page.read(".open .note") == page.read(".camera h2") == MARKUP
        assert not page.all("main b") and page.driver.title == "(1) Vigil"
        page.use("img.crop", lambda crop: crop.get_property("naturalWidth"))
        page.use(".open .urgent", lambda button: not button.send_keys(Keys.ENTER))
        page.see("Acknowledged")
        page.driver.refresh()
        page.see("Acknowledged")
        site.feed(camera=MARKUP, event="down", detail="no answer")
        page.see("This camera is down")
    page.see("Not connected")


def test_a_silent_link_is_noticed_and_what_was_missed_is_fetched(page, tmp_path):
    with typed_site(tmp_path) as site:
        page.driver.get(site.url + "#watchlists")
        page.see("Connected")
        page.driver.execute_script(
            """const wait = setTimeout;
            window.delays = {4000: 600000}; // so that a toast stays
            setTimeout = (call, time) => wait(call, delays[time] ?? time)"""
        )
        site.alert("a1", "KT58RXV", note="Stolen")
        page.see("KT58RXV · wanted · Stolen")
        site.running.process.send_signal(signal.SIGSTOP)
        try:
            page.driver.execute_script(
                "delays[15000] = 200; import('./page/events.js').then((feed) => feed.connect())"
            )
            page.see("Not connected")
            page.driver.execute_script("delays = {}")
        finally:
            site.running.process.send_signal(signal.SIGCONT)
        site.alert("a2", "HN24WFA")
        wait_for(lambda: page.driver.title == "(2) Vigil")
        page.see("Connected")


def test_no_alert_is_stuck_open_after_a_restart(page, tmp_path):
    port = free_port()
    with typed_site(tmp_path, listen=port) as site:
        site.alert("a1", "KT58RXV")
        page.driver.get(site.url)
        page.find(".event.open")
        for number in range(11):  # so that it is not among the newest
            site.alert(f"later{number}", "HN24WFA")
        wait_for(lambda: page.driver.title == "(12) Vigil")
    with serving("serve", tmp_path / "store", "--web", 0) as elsewhere:
        elsewhere.ask("/api/alerts/a1/acknowledge", "POST")
    with typed_site(tmp_path, listen=port):
        wait_for(lambda: page.driver.title == "(11) Vigil")
    with typed_site(tmp_path, listen=port, archive=None):
        page.click("Acknowledge all")
        wait_for(lambda: page.driver.title == "Vigil")


def test_search_correct_and_follow_a_plate(page, tmp_path):
    with typed_site(tmp_path) as site:
        site.visit("first", "AB12CDE")
        site.visit("second", "AB12XYZ")
        for number in range(50):
            site.feed(event="visit", id=f"v{number}", plate=f"ZZ{number}")
        site.wait_until_stored(52)
        page.driver.get(site.url + "#search")
        page.click("Show more")
        page.see("52 results")
        page.type("[name=plate]", "b12" + Keys.ENTER)
        wait_for(lambda: len(page.all(".event")) == 2)
        page.click("AB12XYZ")
        page.type("dialog [name=plate]", "ab12 cde" + Keys.ENTER)
        page.find(".event .tag").click()
        page.see("First read as\nAB12XYZ")
        page.click("All visits of this plate")
        page.see("History of AB12CDE")
        page.see("2 results")


def test_a_watchlist_is_added_to_edited_and_imported_into(page, tmp_path):
    with typed_site(tmp_path) as site:
        site.visit("v1", "AB12CDE")
        site.wait_until_stored(1)
        page.driver.get(site.url + "#watchlists")
        page.type("[name=plate]", "AB12 CDE" + Keys.ENTER)
        page.find(".past .event")
        page.see("3 entries")
        page.find("[aria-label='Edit HN24 WFA']").click()
        page.click("Remove from the list")
        page.see("2 entries")
        page.find("[aria-label='Edit KT58 RXV']").click()
        page.type("dialog [name=note]", "Found again" + Keys.ENTER)
        page.see("Found again")
        (tmp_path / "more.csv").write_text("plate,note\nZZ9,From a file\n")
        page.click("Import a file")
        page.find("[type=file]").send_keys(str(tmp_path / "more.csv"))
        page.see("From a file")
        page.click("Import")
        page.see("1 plate added")
    assert (tmp_path / "wanted.csv").read_text().splitlines()[1:] == [
        "KT58 RXV;Found again;Ann",
        "AB12 CDE;;",
        "ZZ9;From a file;",
    ]


def test_an_edit_fills_an_empty_cell_and_leaves_one_of_several_lines(page, tmp_path):
    rows = 'CD2,,Ann,,2020-01-01\nAB1,old,,"1 High St\nLeeds",\n'
    (tmp_path / "wanted.csv").write_text("plate,note,owner,address,valid until\n" + rows)
    with typed_site(tmp_path) as site:
        page.driver.get(site.url + "#watchlists")
        page.see("Expired")
        assert page.text().count("2020-01-01") == 1
        page.click("Edit")
        page.type("dialog [name=owner]", "Bo")
        page.type("dialog [name=note]", "Moved" + Keys.ENTER)
        page.see("Moved")
    assert 'AB1,Moved,Bo,"1 High St\nLeeds"' in (tmp_path / "wanted.csv").read_text()


def test_zones_are_drawn_by_mouse_and_by_keyboard(page, tmp_path):
    with typed_site(tmp_path) as site:
        site.frame()
        wait_for(lambda: site.get("/api/cameras")["cameras"])
        page.driver.get(site.url + "#zones")
        page.click("Add mask")
        picture = page.find(".picture")
        for offset in (-200, -100), (200, -100), (0, 0), (-200, -100):
            actions = webdriver.ActionChains(page.driver, duration=0)
            actions.move_to_element_with_offset(picture, *offset).click().perform()
        page.click("Set way in")
        picture.send_keys(" " + Keys.DOWN * 10 + " ")
        page.find(".handle").send_keys(Keys.RIGHT)
        way_in = [[0.5, 0.5], [0.51, 0.6]]
        address = "/api/cameras/gate/zones"
        wait_for(lambda: site.get(address)["directions"] == {"in": way_in, "out": way_in[::-1]})
        assert site.get(address)["masks"]["mask-1"][2] == pytest.approx([0.5, 0.5], abs=0.005)
        page.see("Connected")
        site.ask(address, "PUT", {"zones": {"elsewhere": [[0, 0], [1, 0], [1, 1]]}})
        page.see("elsewhere")


def test_watch_shows_the_clip_and_its_pipeline_on_a_phone(page, tmp_path):
    need_plugin("plates")
    job = "watch", TESTDATA / "traffic.mp4", "--watchlist", TESTDATA / "watchlist.csv"
    with serving(*job, "--loop", "--speed", 2, "--web", 0) as site:
        size = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
        page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        page.driver.get(site.url)
        page.find(".camera img[src]")
        page.find(".event.open")
        assert page.find(".alerts").location["y"] < page.find(".camera").location["y"]
        for section, text in (
            ("Pipeline", "read_plate"),
            ("Search", "--archive"),
            ("Live", "Alerts"),
        ):
            page.click(section)
            page.see(text)
            assert page.driver.execute_script("return document.documentElement.scrollWidth") <= 375
        page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
