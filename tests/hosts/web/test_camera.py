"""The live view, with a video file as the camera."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect

import pfdp
from tests.hosts.web import rig

#: Keeps each track that the page opens.
WATCH_TRACKS = """() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    window.tracks = [];
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };
}"""


@pytest.fixture
def page(page):
    page.evaluate(WATCH_TRACKS)
    return page


def camera_states(page):
    return page.evaluate("tracks.map((track) => track.readyState)")


def shaken(inflamed):
    return [rig.scene(inflamed, shift=shift) for shift in (0, 2, 4, 2)]


def test_two_patients_get_their_own_answers(page, film):
    for inflamed, title in [(True, "Signs of pharyngitis"), (False, "No signs of pharyngitis seen")]:
        film([rig.scene(inflamed) // 8, *shaken(inflamed)])
        page.click("#use-camera")
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_focused()
        expect(page.locator("#frames")).to_contain_text("Frames behind this answer")
        assert pfdp.read_image(page.locator("#picture").screenshot())[80:140, 130:200, 0].mean() > 90  # no dark frame
        page.click("#again")
    assert camera_states(page) == ["ended", "ended"]


#: Ways in which a browser's VideoFrame cannot be used, so that a canvas must.
NO_COPIES = [
    "delete window.VideoFrame",
    "Object.defineProperty(VideoFrame.prototype, 'rotation', { get: () => 90, configurable: true })",
    "VideoFrame.prototype.allocationSize = () => 1.5 * 720 * 1280",
]


def seen_by_camera(page):
    """The camera's frame as the page reads it, and whether that took a canvas."""
    encoded, width, drawn = page.evaluate("""async () => {
        const video = document.createElement("video");
        video.srcObject = await (await import("./camera.js")).openCamera();
        await video.play();
        await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
        const reader = new (await import("./pixels.js")).FrameReader(video);
        const pixels = await reader.read();
        video.srcObject.getTracks()[0].stop();
        return [new Uint8Array(pixels.data).toBase64(), pixels.width, pixels !== reader.pixels];
    }""")
    return np.frombuffer(base64.b64decode(encoded), np.uint8).reshape(-1, width, 4)[..., :3], drawn


@pytest.mark.parametrize("lack", NO_COPIES)
def test_both_ways_of_reading_a_frame_give_its_colours(page, film, lack):
    scene = pfdp.resize(rig.scene(True), (720, 1280))  # at this size, a browser might guess another matrix
    film([scene], rate=5)
    copied, took_canvas = seen_by_camera(page)
    assert not took_canvas
    page.evaluate(f"() => {{ {lack}; }}")
    drawn, took_canvas = seen_by_camera(page)
    assert took_canvas
    for pixels in (copied, drawn):
        error = pixels.astype(int) - scene
        assert np.abs(error.mean(axis=(0, 1))).max() < 1.5
        assert np.abs(error).mean() < 2


def test_the_box_is_drawn_on_the_throat(page, film, model):
    film([rig.scene(True)], rate=2)  # too slow to end before the box is read
    [expected] = model.screen(seen_by_camera(page)[0])
    page.click("#use-camera")
    expect(page.locator("#advice")).to_contain_text("Throat in view")
    drawn, video = page.locator("#box").bounding_box(), page.locator("#video").bounding_box()
    scale = min(video["width"] / 360, video["height"] / 480)
    left = video["x"] + (video["width"] - 360 * scale) / 2
    top = video["y"] + (video["height"] - 480 * scale) / 2
    corner = np.array([drawn["y"] - top, drawn["x"] - left])
    box = np.concatenate([corner, corner + np.array([drawn["height"], drawn["width"]])]) / scale
    assert box == pytest.approx(expected.box, abs=4)  # the line has a width


def test_advice_follows_the_frames_and_none_of_them_gives_an_answer(page, film):
    film([rig.scene(True) // 8] * 10 + [np.full_like(rig.scene(True), (190, 140, 120))] * 10, rate=5)
    page.click("#use-camera")
    expect(page.locator("#advice")).to_have_text("Too dark Shine more light on the throat.")
    expect(page.locator("#advice")).to_contain_text("No throat in view")
    expect(page.locator("#progress")).to_have_js_property("value", 0)
    page.click("#cancel")
    expect(page.locator("#start")).to_be_visible()
    expect(page.locator("#notice")).to_be_hidden()
    assert camera_states(page) == ["ended"]


def test_frames_from_before_a_long_gap_are_forgotten(page, film):
    film([rig.scene(True)] * 4 + [rig.scene(True) // 8] * 60, rate=5)
    page.click("#use-camera")
    expect(page.locator("#progress")).not_to_have_js_property("value", 0)
    expect(page.locator("#progress")).to_have_js_property("value", 0)


def test_a_throat_that_is_found_only_now_and_then_gets_no_answer(page, film):
    skin = np.full_like(rig.scene(True), (190, 140, 120))
    film([rig.scene(True), *[skin] * 4], rate=20)
    page.click("#use-camera")
    page.evaluate("""() => {
        window.alarms = 0;
        const count = () => (alarms += box.classList.contains("good"));
        new MutationObserver(count).observe(overlay, { attributes: true });
    }""")
    # Twenty false alarms would fill a burst.
    page.wait_for_function("() => alarms >= 20 || aim.hidden", timeout=120_000)
    expect(page.locator("#aim")).to_be_visible()


@pytest.mark.parametrize(
    "event",
    [
        "tracks[0].dispatchEvent(new Event('ended'))",
        "Object.defineProperty(document, 'hidden', { value: true }).dispatchEvent(new Event('visibilitychange'))",
    ],
)
def test_a_camera_that_is_lost_or_left_is_released(page, film, event):
    film([rig.scene(True) // 8], rate=5)
    page.click("#use-camera")
    expect(page.locator("#advice")).to_contain_text("Too dark")
    page.evaluate(event)
    expect(page.get_by_role("alert")).to_contain_text("The camera stopped")
    assert camera_states(page) == ["ended"]


def test_a_camera_that_opens_after_cancel_is_released(page, film):
    film([rig.scene(True)])
    page.evaluate("""() => {
        const open = navigator.mediaDevices.getUserMedia;
        const allowed = new Promise((resolve) => (window.allow = resolve));
        navigator.mediaDevices.getUserMedia = (wanted) => (window.opening = allowed.then(() => open(wanted)));
    }""")
    page.click("#use-camera")
    expect(page.locator("#advice")).to_contain_text("Waiting for the camera")
    page.click("#cancel")
    expect(page.locator("#start")).to_be_visible()
    page.evaluate("async () => { allow(); await opening; }")
    assert camera_states(page) == ["ended"]


def test_a_light_is_turned_on_and_has_a_button(page, film):
    film([rig.scene(True) // 8], rate=5)
    page.evaluate("""() => {
        window.lights = [];
        MediaStreamTrack.prototype.getCapabilities = () => ({ torch: true });
        MediaStreamTrack.prototype.applyConstraints = async ({ advanced }) => lights.push(advanced[0].torch);
    }""")
    page.click("#use-camera")
    page.get_by_role("button", name="Light", pressed=True).click()
    expect(page.locator("#light")).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("lights") == [True, False]


def test_a_refused_camera_is_named_and_files_still_work(page, film, choose, phone):
    film([rig.scene(True)])
    phone.clear_permissions()
    phone.grant_permissions([])  # all others are denied
    page.click("#use-camera")
    expect(page.get_by_role("alert")).to_contain_text("The camera was refused")
    assert choose(page, rig.scene(True)) == "Signs of pharyngitis"


def test_an_absent_camera_is_named(page):
    page.click("#use-camera")
    expect(page.get_by_role("alert")).to_contain_text("No camera was found")


def test_plain_http_takes_photos_and_says_what_it_lacks(phone, server, choose):
    page = phone.new_page()
    page.goto(f"http://{rig.INSECURE_HOST}:{server.server_port}/app/")
    expect(page.locator("#status")).to_contain_text("not https")
    page.click("#use-camera")
    expect(page.get_by_role("alert")).to_contain_text("needs an https address")
    server.is_up = False
    assert choose(page, rig.scene(True), "#take-photo") == "Signs of pharyngitis"
