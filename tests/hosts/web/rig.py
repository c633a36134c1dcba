"""A file server on loopback, and Chromium with a video file as its camera."""

import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

import numpy as np
from playwright.sync_api import sync_playwright

import pfdp
from pfdp.cli.synthetic import draw_throat

ROOT = Path(__file__).parents[3]
#: `make web` writes it.
BUILT = ROOT / "build/web"
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
#: A name for loopback that the browser does not trust, as it would not trust a laptop on the clinic's network.
INSECURE_HOST = "laptop.test"
BT601 = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])


class Handler(SimpleHTTPRequestHandler):
    #: Like the plainest servers, it has no content type for WebAssembly.
    extensions_map: ClassVar = {".wasm": "application/octet-stream"}

    def do_GET(self):
        if not self.server.is_up:
            return  # the connection closes without an answer
        if self.path.endswith("/index.html") and self.server.hides_index:
            self.send_response(301)
            self.send_header("Location", self.path.removesuffix("index.html"))
            self.end_headers()
        else:
            super().do_GET()

    def log_request(self, *_):
        self.server.requests.append(f"{self.command} {self.path}")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    # Chromium asks for many files at once.
    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.requests = []
        self.is_up = True
        self.hides_index = False


@contextmanager
def serving(folder):
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium(clip):
    """The camera plays the file `clip` in a loop, as it is when the camera opens. Without that file there is none."""
    program = shutil.which("chromium")
    if not program:
        raise FileNotFoundError("this needs the program `chromium`, as in Debian's package of that name")
    arguments = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={clip}",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=arguments) as browser,
    ):
        yield browser


def write_clip(path, frames, rate=30):
    """RGB frames of even sizes as a Y4M file: I420 in BT.601's video range."""
    height, width = frames[0].shape[:2]
    with open(path, "wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{rate}:1 Ip A1:1 C420jpeg\n".encode())
        for frame in frames:
            luma, *chroma = np.moveaxis(frame @ BT601.T / 255 + (16, 128, 128), -1, 0)
            halved = [plane.reshape(height // 2, 2, width // 2, 2).mean(axis=(1, 3)) for plane in chroma]
            file.write(b"FRAME\n" + b"".join(np.uint8(plane.round()).tobytes() for plane in [luma, *halved]))


def scene(inflamed, seed=0, shift=0):
    """A synthetic throat away from the middle of an upright 360x480 frame."""
    frame = np.full((480, 360, 3), (190, 140, 120), np.uint8)
    frame[70 + shift : 290 + shift, 40:300] = pfdp.resize(draw_throat(inflamed, seed), (220, 260))
    return frame


def rgba(image):
    return np.dstack([image, np.full(image.shape[:2], 255, np.uint8)])


def renamed(model, positive):
    return replace(model, classes=(model.classes[0], positive))
