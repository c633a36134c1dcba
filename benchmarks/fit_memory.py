"""Peak memory of `pfdp fit throat` on many photos: python -m benchmarks.fit_memory [COUNT]

The photos are the real throats, each cropped and lit at random many times over. They measure memory, not accuracy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

import pfdp
from benchmarks.inputs import DATA
from benchmarks.memory import peak_of

USUAL_COUNT = 10_000
SIDE = 400
#: The most that is cropped from each edge, in pixels, and the range of the change in brightness.
MOST_CROPPED = 30
BRIGHTNESS = (0.85, 1.1)


def write_photos(folder, count):
    """A folder for each class."""
    real = pfdp.read_labelled(DATA / "throat" / "labels.csv")
    originals = [Image.fromarray(pfdp.read_image(image, SIDE)) for image in real.images]
    random = np.random.default_rng(0)
    for number in range(count):
        source = random.integers(len(originals))
        left, top, right, bottom = random.integers(MOST_CROPPED, size=4).tolist()
        cropped = originals[source].crop((left, top, SIDE - right, SIDE - bottom))
        path = folder / real.labels[source] / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        ImageEnhance.Brightness(cropped).enhance(random.uniform(*BRIGHTNESS)).save(path, quality=90)


def main(count):
    with tempfile.TemporaryDirectory() as name:
        photos, model = Path(name, "photos"), Path(name, "model.json")
        write_photos(photos, count)
        peak = peak_of(["fit", "throat", photos, "--out", model])
        if not model.exists():
            sys.exit("the fit wrote no model")
        print(f"Peak memory to fit throat on {count:,} photos: {peak}")


if __name__ == "__main__":
    if DATA is None:
        sys.exit("PFDP_DATA must name the folder of real images")
    main(int(sys.argv[1]) if sys.argv[1:] else USUAL_COUNT)
