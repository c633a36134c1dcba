"""Times the page in Chromium, and rewrites the table in docs/web.md. `make bench-web` runs it."""

import statistics
import tempfile
from pathlib import Path

from cpuinfo import get_cpu_info

from benchmarks import inputs, pages
from tests.hosts.web import rig

HEIGHT, WIDTH = 720, 1280
SLOWDOWNS = (1, 4)
CAMERA_RATE = 30
TAKES = 5

#: The times of `model.screen` on the camera's frame, in milliseconds, after a few calls to warm up.
SCREEN_TIMES = """async () => {
    const model = await (await import("./pfdp.js")).load();
    const { FrameReader } = await import("./pixels.js");
    const video = document.createElement("video");
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720 } });
    await video.play();
    const frame = await new FrameReader(video).read();
    video.srcObject.getTracks()[0].stop();
    return Array.from({ length: 110 }, () => {
        const start = performance.now();
        model.screen(frame);
        return performance.now() - start;
    }).slice(10);
}"""
#: The page's own frames a second, in one take of up to three seconds. It moves the box once for each frame.
FRAME_RATE = """() => new Promise((resolve) => {
    const times = [];
    const observer = new MutationObserver(() => {
        times.push(performance.now());
        const span = times.at(-1) - times[0];
        if (span > 3000 || document.getElementById("progress").value === 1) {
            observer.disconnect();
            resolve((1000 * (times.length - 1)) / span);
        }
    });
    observer.observe(document.getElementById("overlay"), { attributes: true });
    document.getElementById("use-camera").click();
})"""


def measure(page, slowdown):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    seconds = statistics.median(page.evaluate(SCREEN_TIMES)) / 1000
    rates = []
    for _ in range(TAKES):
        page.wait_for_selector("#use-camera:enabled")
        rates.append(page.evaluate(FRAME_RATE))
        page.go_back()
    return pages.duration(seconds), f"{statistics.median(rates):.1f}"


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder, rig.serving(rig.BUILT) as server:
        clip = Path(folder, "clip.y4m")
        with rig.chromium(clip) as browser:
            for throat in (True, False):
                rig.write_clip(clip, [inputs.mouth(HEIGHT, WIDTH, throat)], CAMERA_RATE)
                for slowdown in SLOWDOWNS:
                    with browser.new_context(**rig.PHONE, permissions=["camera"]) as phone:
                        page = phone.new_page()
                        page.goto(server.url)
                        scene = "A throat in view" if throat else "No throat"
                        processor = "As it is" if slowdown == 1 else f"{slowdown} times slower"
                        rows.append([scene, processor, *measure(page, slowdown)])
            head = [f"720p, Chromium {browser.version.split('.')[0]}", "Processor", "`model.screen`", "Frames a second"]
    cpu = get_cpu_info()
    images = "real" if inputs.DATA else "synthetic"
    machine = f"{cpu['brand_raw']} (family {cpu.get('family')}), {cpu['count']} cores, {images} images."
    pages.rewrite(rig.ROOT / "docs/web.md", "speed", f"{pages.markdown(head, rows)}\n\n{machine}")


if __name__ == "__main__":
    main()
