"""The page, given photos and files."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

import pfdp
from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import read_for_search
from pfdp.io.images.render import SEARCH_SIDE
from pfdp.models.flat.limits import limits_of
from tests.hosts.web import rig

SORE, CLEAR = "Signs of pharyngitis", "No signs of pharyngitis seen"


def encoded(pixels, kind="JPEG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def picture_of(page):
    return pfdp.read_image(page.locator("#picture").screenshot())


@pytest.mark.parametrize(("inflamed", "title", "button"), [(True, SORE, "#take-photo"), (False, CLEAR, "#choose-file")])
def test_an_answer_has_its_picture_reasons_and_limits(page, choose, model, inflamed, title, button):
    [result] = model.screen(rig.scene(inflamed))
    assert choose(page, rig.scene(inflamed), button) == title
    assert page.locator("#reasons li").all_inner_texts() == list(result.reasons) != []
    assert page.locator("#limits li").all_inner_texts() == limits_of(model)
    expect(page.locator("#score")).to_contain_text(f"{result.score:.2f}")
    red, green, _ = picture_of(page)[80:140, 130:200].mean(axis=(0, 1))
    assert red > 1.5 * green  # the throat is in the middle


def test_an_uncertain_score_is_not_shown_as_a_label(page, choose, model):
    blends = [np.uint8(share * rig.scene(True) + (1 - share) * rig.scene(False)) for share in np.linspace(0, 1, 21)]
    doubtful = next(blend for blend in blends if model.screen(blend)[0].uncertain)
    assert choose(page, doubtful) == "Uncertain"


def test_a_problem_leaves_nothing_of_the_last_answer(page, choose):
    sore = rig.scene(True)
    assert choose(page, sore) == SORE
    assert choose(page, sore // 8) == "Too dark"
    assert not re.search("pharyngitis|Reasons|Score", page.inner_text("main"))
    assert choose(page, sore[300:]) == "No throat in view"
    assert choose(page, sore[:40, :40]) == "The picture is too small"
    whole = encoded(sore)
    for damaged in (b"", b"not a picture", whole[: len(whole) * 2 // 3]):
        assert choose(page, damaged) == "The file cannot be read"
        expect(page.locator("#picture")).to_be_hidden()
    assert choose(page, sore) == SORE


@pytest.mark.parametrize("progressive", [False, True])
def test_a_wiped_sector_is_refused_and_harmless_zeros_are_not(page, choose, progressive):
    whole = encoded(rig.scene(True), quality=95, progressive=progressive, comment=bytes(2000))
    middle = len(whole) // 2 // 512 * 512
    assert choose(page, whole[:middle] + bytes(512) + whole[middle + 512 :]) == "The file cannot be read"
    assert choose(page, whole[:-2] + bytes(1000) + whole[-2:] + bytes(1000) + b"a video") == SORE


def test_a_phones_large_turned_photo_is_shown_upright(page, choose):
    scene = rig.scene(True)
    choose(page, scene)
    plain = picture_of(page)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert choose(page, encoded(np.rot90(pfdp.resize(scene, (4000, 3000))), exif=exif, quality=90)) == SORE
    assert np.median(np.abs(picture_of(page).astype(int) - plain)) < 6


def test_a_file_gives_the_pixels_that_python_reads(page, server):
    scene = rig.scene(True)
    clear_half = rig.rgba(scene)
    clear_half[240:] = 255, 255, 255, 0  # as white, it could pass for exudate
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 5
    files = [
        encoded(clear_half, "PNG"),
        encoded(scene, exif=exif),
        encoded(scene, progressive=True),
        encoded(scene, "WEBP"),
        encoded(pfdp.resize(scene, (2000, 2 * SEARCH_SIDE))),
        encoded(pfdp.resize(scene, (200, 2 * SEARCH_SIDE))),
    ]
    for content in files:
        (server.folder / "photo").write_bytes(content)
        expected = read_for_search(content).pixels
        (server.folder / "expected").write_bytes(rig.rgba(expected).tobytes())
        shape, error = page.evaluate("""async () => {
            const { readPhoto } = await import("./pixels.js");
            const get = (url) => fetch(url, { cache: "no-store" });
            const { data, width, height } = await readPhoto(await (await get("/photo")).blob());
            const expected = new Uint8Array(await (await get("/expected")).arrayBuffer());
            const error = expected.reduce((sum, level, at) => sum + Math.abs(level - data[at]), 0);
            return [[height, width], error / data.length];
        }""")
        assert tuple(shape) == expected.shape[:2]
        assert error < 1


def test_real_files_get_pythons_answers(page, choose, model, data):
    paths = [path for name in ("throat", "mouths") for path in list(image_paths(data / name))[::45]]
    titles = {"pharyngitis": SORE, "normal": CLEAR, "no_subject": "No throat in view", "uncertain": "Uncertain"}
    for path, result in zip(paths, model.screen(paths), strict=True):
        expected = "uncertain" if result.uncertain else result.label or result.code
        assert choose(page, Path(path).read_bytes()) == titles[expected]
        assert page.locator("#reasons li:visible").all_inner_texts() == list(result.reasons)


def test_the_back_button_leads_to_the_start_and_wipes_the_picture(page, choose):
    choose(page, rig.scene(True))
    page.go_back()
    expect(page.get_by_role("heading", name="Throat screening")).to_be_focused()
    assert page.evaluate("document.getElementById('picture').width") == 0


def test_no_photo_leaves_the_phone_or_is_stored(page, choose, server, tmp_path):
    requests = []
    page.on("request", requests.append)
    assert choose(page, rig.scene(True)) == SORE
    assert not requests
    stored = page.evaluate("async () => [localStorage.length, await indexedDB.databases(), document.cookie]")
    assert stored == [0, [], ""]
    with rig.serving(tmp_path) as other_site:
        page.evaluate("(url) => fetch(url, { mode: 'no-cors' }).catch(() => null)", other_site.url)
        assert not other_site.requests


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [("model.bin", b"cut", "did not load in full"), ("pfdp.wasm", None, "did not load in full")],
)
def test_a_page_that_cannot_screen_says_so(phone, server, name, content, notice):
    (server.folder / "app" / name).unlink()
    if content:
        (server.folder / "app" / name).write_bytes(content)
    page = phone.new_page()
    page.goto(server.url + "app/")
    expect(page.get_by_role("alert")).to_contain_text(notice)
    expect(page.locator("#use-camera")).to_be_disabled()


def test_a_browser_without_webassembly_is_told(phone, server):
    phone.add_init_script("delete globalThis.WebAssembly")
    page = phone.new_page()
    page.goto(server.url + "app/")
    expect(page.get_by_role("alert")).to_contain_text("too old")
