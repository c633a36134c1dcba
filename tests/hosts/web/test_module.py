"""pfdp.js in Chromium, beside Python."""

import re
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from playwright.sync_api import Error

import pfdp
from pfdp.io.images.folders import image_paths
from pfdp.models.flat.limits import limits_of
from pfdp.models.image.findings import PHRASES
from tests.hosts.web import rig

EXACT = ("label", "uncertain", "code", "box", "turn", "reasons")


@pytest.fixture
def run(page, server):
    """Runs the body of an async function that has `load`, the default `model`, and the images as `frames`."""

    def run(body, images=()):
        (server.folder / "frames").write_bytes(b"".join(rig.rgba(image).tobytes() for image in images))
        script = """async (shapes) => {
            const { load } = await import("./pfdp.js");
            const model = (window.model ??= await load());
            const bytesOf = async (url) => (await fetch(url, { cache: "no-store" })).arrayBuffer();
            const buffer = await bytesOf("/frames");
            let start = 0;
            const frames = shapes.map(([height, width]) => {
                const data = new Uint8ClampedArray(buffer, start, 4 * height * width);
                start += data.length;
                return { data, width, height };
            });
            BODY
        }"""
        return page.evaluate(script.replace("BODY", body), [list(image.shape[:2]) for image in images])

    return run


def assert_alike(found, result):
    expected = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(result).items()}
    assert {name: found[name] for name in EXACT} == {name: expected[name] for name in EXACT}
    assert found["score"] == pytest.approx(result.score, abs=1e-9)
    assert (found["problem"] is None) == (result.problem is None)
    assert [PHRASES[part["amount"]].format(part["finding"]) for part in found["findings"]] == found["reasons"]


def compare(run, model, images):
    found = run("return frames.map((frame) => model.screen(frame));", images)
    for answer, result in zip(found, model.screen(images, workers=1), strict=True):
        assert_alike(answer, result)
    return found


def test_synthetic_frames_get_pythons_answers(run, model):
    sore = rig.scene(True)
    images = [sore, rig.scene(False), np.rot90(sore), sore[:333, :301], sore // 8, sore[:1, :1], sore[300:]]
    # The last is large enough to make the memory grow.
    found = compare(run, model, [*images, pfdp.resize(sore, (2000, 1500))])
    assert {one["label"] or one["code"] for one in found} >= {*model.classes, "too_dark", "too_small", "no_subject"}
    assert found[4]["problem"] == model.screen(images[4])[0].problem


@pytest.mark.parametrize("name", ["throat", "mouths", "not_throat"])
def test_real_photos_get_pythons_answers(run, model, data, name):
    paths = list(image_paths(data / name))
    assert len(paths) > 80
    for start in range(0, len(paths), 30):
        compare(run, model, [pfdp.read_image(path) for path in paths[start : start + 30]])


def test_a_burst_gets_pythons_answer(run, model):
    images = [rig.scene(True) // 8, *(rig.scene(True, shift=shift) for shift in range(0, 60, 3))]
    added, answer = run(
        "const burst = model.burst(); return [frames.map((frame) => burst.add(frame)), burst.answer()];", images
    )
    [result] = model.screen(pfdp.Patient(images), workers=1)
    assert (answer["label"], answer["score"]) == (result.label, pytest.approx(result.score, abs=1e-9))
    assert (answer["seen"], answer["usable"]) == (21, 20)
    assert (added[0]["code"], added[0]["slot"]) == ("too_dark", None)
    by_slot = {frame["slot"]: frame for frame in added}
    assert by_slot[answer["slot"]]["box"] == answer["box"] == list(result.box)


def test_a_closed_burst_says_so(run):
    with pytest.raises(Error, match="the burst is closed"):
        run("const burst = model.burst(); burst.close(); burst.close(); burst.answer();")


def test_the_models_texts(run, model):
    assert run("return [model.classes, model.cautions, model.limits];") == [list(model.classes), [], limits_of(model)]


def test_files_may_be_bytes_or_addresses(run):
    labels = run(
        """const [wasm, flat] = await Promise.all(["pfdp.wasm", "model.bin"].map(bytesOf));
        const unaligned = new Uint8Array([7, ...new Uint8Array(flat), 7]).subarray(1, -1);
        const models = await Promise.all([
            load({ wasm, model: flat }),
            load({ wasm: new DataView(wasm), model: unaligned }),
            load({ wasm: "pfdp.wasm", model: new URL("model.bin", location) }),
        ]);
        return models.map((one) => one.screen(frames[0]).label);""",
        [rig.scene(True)],
    )
    assert labels == ["pharyngitis"] * 3


def test_bad_input_is_named_and_leaves_the_model_whole(run):
    calls = {
        "load({ model: 'absent.bin' })": "absent.bin cannot be loaded .status 404",
        "load({ model: 'index.html' })": "not a flat",
        "load({ model: new Uint8Array(0) })": "not a flat|cut short",
        "load({ model: flat.subarray(0, 5000) })": "cut short",
        "load({ model: flat.map((byte, index) => byte ^ (index === 5000)) })": "has changed",
        "load({ model: 5 })": "must each be bytes or a URL",
        "model.screen({ ...frame, data: frame.data.subarray(0, 3 * 360 * 480) })": "take 691200 bytes, not 518400",
        "model.screen({ ...frame, data: Float32Array.from(frame.data) })": "must be a Uint8ClampedArray",
        "model.screen({ ...frame, width: -360, height: -480 })": "whole numbers above 0",
        "model.screen({ data: frame.data })": "whole numbers above 0",
    }
    messages, label = run(
        f"""const [frame] = frames, flat = new Uint8Array(await bytesOf("model.bin"));
        const calls = [{", ".join(f"async () => {call}" for call in calls)}];
        const messages = await Promise.all(calls.map((call) => call().then(() => "", (error) => error.message)));
        return [messages, model.screen(frame).label];""",
        [rig.scene(True)],
    )
    for message, pattern in zip(messages, calls.values(), strict=True):
        assert re.search(pattern, message)
    assert label == "pharyngitis"


def test_memory_does_not_grow_with_the_frames(run):
    early, late = run(
        """const instantiate = WebAssembly.instantiate;
        let made;
        WebAssembly.instantiate = async (code) => (made = await instantiate(code));
        const burst = (await load()).burst();
        return [10, 60].map((count) => {
            for (let index = 0; index < count; index++) burst.add(frames[index % 2]);
            return made.instance.exports.memory.buffer.byteLength;
        });""",
        [rig.scene(True), rig.scene(True)[300:]],
    )
    assert early == late < 8e6


def test_the_offsets_are_the_headers(tmp_path):
    source = (rig.BUILT / "pfdp.js").read_text(encoding="utf-8")
    claims = []
    for table, entries in re.findall(r"^const ([A-Z]+) = \{(.*?)\};", source, re.M | re.S):
        struct = f"pfdp_{table.lower()}"
        for name, value in re.findall(r"(\w+): (\d+)", entries):
            of_struct = f"sizeof({struct})" if name == "sizeof" else f"offsetof({struct}, {name})"
            claims.append(f"{f'PFDP_{name}' if table == 'PFDP' else of_struct} == {value}")
    assert len(claims) > 30
    (tmp_path / "claims.c").write_text('#include "pfdp.h"\n' + "".join(f'_Static_assert({c}, "");\n' for c in claims))
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", "wasm32-freestanding"]
    subprocess.run([*compiler, "-I", rig.ROOT / "hosts/c", "-c", "claims.c"], cwd=tmp_path, check=True)
