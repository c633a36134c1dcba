import io
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

import pfdp
from tests.hosts.web import rig

# Nothing waits this long unless it fails.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def model():
    return pfdp.load_model("throat")


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return tmp_path_factory.mktemp("camera") / "clip.y4m"


@pytest.fixture(scope="session")
def browser(clip):
    with rig.chromium(clip) as browser:
        yield browser


@pytest.fixture
def film(clip):
    """Puts frames before the camera."""

    def film(frames, rate=15):
        clip.unlink(missing_ok=True)  # a camera that is open keeps its own file
        rig.write_clip(clip, frames, rate)

    yield film
    clip.unlink(missing_ok=True)


@pytest.fixture
def server(tmp_path):
    """It has a copy of the built folder at /app/."""
    shutil.copytree(rig.BUILT, tmp_path / "site/app")
    with rig.serving(tmp_path / "site") as server:
        yield server


@pytest.fixture
def phone(browser):
    """A browser's profile that has never seen the page. No script in it may end in an uncaught error."""
    errors = []
    with browser.new_context(**rig.PHONE, permissions=["camera"]) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context
    assert not errors


@pytest.fixture
def page(phone, server):
    page = phone.new_page()
    page.goto(server.url + "app/")
    expect(page.locator("#status")).to_have_text("Ready for use offline.")
    return page


@pytest.fixture
def choose():
    """Gives a page pixels or a file's bytes through one of its buttons, and returns the heading of its answer."""

    def choose(page, content, button="#choose-file"):
        if not isinstance(content, bytes):
            file = io.BytesIO()
            Image.fromarray(content).save(file, "PNG", compress_level=1)
            content = file.getvalue()
        if page.locator("#again").is_visible():
            page.click("#again")
        with page.expect_file_chooser() as chooser:
            page.click(button)
        chooser.value.set_files({"name": "photo", "mimeType": "application/octet-stream", "buffer": content})
        return page.locator("#verdict-title:visible").inner_text()

    return choose
