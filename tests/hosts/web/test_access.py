"""Each view on a narrow screen, and as a screen reader gets it."""

import pytest
from playwright.sync_api import expect

from tests.hosts.web import rig

#: The roles and names that lead a user through each view.
EXPECTED = {
    "start": {("heading", "Throat screening"), ("button", "Start the camera"), ("button", "Choose a file")},
    "aim": {("heading", "Aim at the throat"), ("progressbar", "Good frames"), ("button", "Cancel"), ("status", "")},
    "answer": {("heading", "Signs of pharyngitis"), ("heading", "Limits"), ("button", "Start again")},
}


def assert_usable(page, view):
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    heard = {(node["role"]["value"], node["name"]["value"]) for node in nodes if not node["ignored"]}
    assert heard >= EXPECTED[view]
    others = {entry for name in EXPECTED if name != view for entry in EXPECTED[name] if entry[1]}
    assert not heard & others
    assert not [role for role, name in heard if role in ("button", "image", "heading", "Canvas", "Video") and not name]

    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    for button in page.get_by_role("button").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 48
        assert 0 <= box["x"] <= page.viewport_size["width"] - box["width"]


@pytest.mark.parametrize(("width", "height", "text_size"), [(360, 640, 100), (320, 568, 200), (640, 360, 100)])
def test_each_view(page, film, choose, width, height, text_size):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate(f"document.documentElement.style.fontSize = '{text_size}%'")
    assert_usable(page, "start")
    film([rig.scene(True) // 8], rate=5)
    page.click("#use-camera")
    expect(page.get_by_role("status")).to_contain_text("Too dark")
    assert_usable(page, "aim")
    expect(page.locator("#cancel")).to_be_in_viewport(ratio=1)
    page.click("#cancel")
    choose(page, rig.scene(True))
    assert_usable(page, "answer")
    expect(page.locator("#verdict-title")).to_be_focused()


def test_the_start_needs_no_scrolling(page):
    for button in page.get_by_role("button").all():
        expect(button).to_be_in_viewport(ratio=1)


def test_flickering_advice_is_spoken_once(page, film):
    dark = rig.scene(True) // 8
    film([dark, dark, dark, dark + 220], rate=10)
    page.click("#use-camera")
    expect(page.get_by_role("status")).to_contain_text("Too dark")
    changes = page.evaluate("""() => new Promise((resolve) => {
        let changes = 0;
        new MutationObserver(() => changes++).observe(advice, { subtree: true, childList: true });
        setTimeout(() => resolve(changes), 1500);
    })""")
    assert changes == 0
