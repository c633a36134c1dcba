import pytest

import pfdp
from tests.hosts.c.cameras import both_frames, in_one_buffer
from tests.hosts.c.driver import assert_same, rgb_frame

#: An emulator takes only every so many of the photos.
EMULATED_STEP = 40


@pytest.mark.parametrize("folder", ["throat", "mouths", "not_throat"])
def test_real_photos_get_pythons_answers(library, processor, model, data, folder):
    paths = sorted(path for path in (data / folder).rglob("*") if path.suffix in (".jpg", ".jpeg", ".png"))
    assert len(paths) > 80
    for path in paths[:: EMULATED_STEP if processor.emulator else 1]:
        pixels = pfdp.read_image(path)
        assert_same(library.screen(rgb_frame(pixels)), model.screen(pixels)[0])
        ours, theirs = both_frames("nv21", pixels.shape[1], len(pixels), [(in_one_buffer(pixels, "nv21"), 0, 0)])
        assert_same(library.screen(ours), model.screen(theirs)[0])
