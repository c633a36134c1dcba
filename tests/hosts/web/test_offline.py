"""The saved page, and its updates."""

import shutil

import pytest
from playwright.sync_api import expect

from hosts.web import build
from tests.hosts.web import rig

SORE = "Signs of pharyngitis"


@pytest.fixture(scope="module")
def next_version(model):
    """It has another title and other classes, so both its page and its model can be told."""
    texts = build.read_texts(build.ENGLISH)
    texts["start"]["title"] = "Next"
    return build.folder(rig.renamed(model, "soreness"), (rig.BUILT / "pfdp.wasm").read_bytes(), texts)


def upload(server, files, place="app"):
    for name, content in files.items():
        (server.folder / place / name).write_bytes(content)


def reopened(page, server, address="app/"):
    """In a new tab, with nothing left in the browser's ordinary cache."""
    phone = page.context
    phone.new_cdp_session(page).send("Network.clearBrowserCache")
    page.close()
    page = phone.new_page()
    page.goto(server.url + address)
    expect(page.locator("#status")).to_have_text("Ready for use offline.")
    return page


def finish_update(page):
    """Returns whether a new version is waiting."""
    return page.evaluate("""async () => {
        const registration = await navigator.serviceWorker.getRegistration();
        await registration.update();
        while (registration.installing) await new Promise((resolve) => setTimeout(resolve, 20));
        return registration.waiting !== null;
    }""")


def test_one_visit_is_enough(page, server, choose, film):
    server.is_up = False
    page.context.set_offline(True)
    for address in ("app/index.html", "app/?from=home#top", "app/"):
        page = reopened(page, server, address)
    assert choose(page, rig.scene(True)) == SORE
    page.click("#again")
    film([rig.scene(False)])
    page.click("#use-camera")
    expect(page.get_by_role("heading")).to_contain_text(["No signs of pharyngitis"])


def test_a_server_that_redirects_the_index(phone, server):
    server.hides_index = True
    page = reopened(phone.new_page(), server)
    server.is_up = False
    reopened(page, server)


def test_a_new_version_comes_whole_at_the_next_opening(page, server, choose, next_version):
    upload(server, next_version)
    page.reload()
    expect(page).to_have_title("Next")
    server.is_up = False
    page = reopened(page, server)
    assert choose(page, rig.scene(True)) == "Signs of soreness"
    assert len(page.evaluate("caches.keys()")) == 1


def test_an_update_does_not_take_away_an_answer(page, server, choose, next_version):
    page = reopened(page, server)
    choose(page, rig.scene(True))
    upload(server, next_version)
    other_tab = page.context.new_page()
    other_tab.goto(server.url + "app/")
    expect(other_tab).to_have_title("Next")
    expect(page.locator("#verdict-title:visible")).to_have_text(SORE)


def test_a_half_uploaded_version_is_not_taken(page, server, choose, next_version):
    upload(server, {name: content for name, content in next_version.items() if name != "model.bin"})
    assert not finish_update(page)
    page = reopened(page, server)
    assert choose(page, rig.scene(True)) == SORE
    expect(page).to_have_title("Throat screening")
    upload(server, next_version)
    assert finish_update(page)


def test_a_page_that_is_not_saved_does_not_say_that_it_is(phone, server, choose):
    (server.folder / "app/manifest.json").unlink()
    page = phone.new_page()
    page.goto(server.url + "app/")
    expect(page.locator("#status")).to_contain_text("could not be saved")
    assert choose(page, rig.scene(True)) == SORE


def test_a_copy_that_was_wiped_is_saved_again(page, server):
    page.evaluate("async () => Promise.all((await caches.keys()).map((name) => caches.delete(name)))")
    page = reopened(page, server)
    server.is_up = False
    reopened(page, server)


def test_two_folders_on_one_site_are_both_kept(page, server, next_version):
    shutil.copytree(rig.BUILT, server.folder / "other")
    upload(server, next_version, "other")
    page = reopened(page, server, "other/")
    server.is_up = False
    page = reopened(page, server, "app/")
    expect(page).to_have_title("Throat screening")
    expect(reopened(page, server, "other/")).to_have_title("Next")
