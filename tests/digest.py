"""Prints the build in use, then a checksum of each kernel's result, for comparing processors."""

import zlib

import numpy as np

import pfdp
from pfdp.runtime import isa

# Integers alone make the input, so that it is the same everywhere.
random = np.random.default_rng(0)
blocks = random.integers(0, 120, (33, 33, 3)).repeat(8, 0).repeat(8, 1)[:256, :256]
image = np.uint8(blocks + random.integers(0, 30, (256, 256, 3)) + [100, 30, 30])
low, crop = random.integers(0, 110, (19, 3)), image[3:204, 5:138, 1]
model = pfdp.load_model("throat")
first, second = random.integers(0, 9, (2, 300, 21))
match = pfdp.match_images(image[:220, :230], pfdp.resize(np.rot90(image), 200))
regions = pfdp.match_regions(image, pfdp.Templates(low, low + 110), window=(3, 2))
places = pfdp.find_patch(image, image[90:130, 70:120, ::-1], 5)
results = {
    "count_matches": pfdp.count_matches([image, image[::-1, ::2]], pfdp.Templates(low, low + 110), window=(3, 2)),
    "match_map": pfdp.match_map(image, pfdp.Templates(low, low + 110), window=5, mask=image[..., 0] > 110),
    "local_contrast": pfdp.local_contrast(image),
    "the bundled model's counts": model.features.count(image),
    "resize": pfdp.resize(image, (37, 300)),
    "the finder's score": np.array(model.finder.best_window(image).score),
    "the finder's box": np.array(model.finder.best_window(image).box),
    "lbp": pfdp.lbp(crop, 16, 2.5, "ror"),
    "lbp_histogram": pfdp.lbp_histogram(np.uint16(crop), 8, (1, 2), grid=3),
    "gaussian": pfdp.gaussian(image, 2),
    "diffuse": pfdp.diffuse(crop, 4),
    "frangi": pfdp.frangi(crop, (1, 2)),
    "kaze": pfdp.kaze(crop, max_keypoints=50).descriptors,
    "match_descriptors": pfdp.match_descriptors(first, second, 0.95),
    "match_regions": np.column_stack([regions.box, regions.area, regions.centre]),
    "find_patch": np.array([[*place.box, place.score] for place in places]),
    "match_images": np.append(match.matrix, match.points),
    "warp": match.warp(image[:200, :200]),
    "find_copies": np.array(pfdp.find_copies([image, crop.T, image[30:, :20:-1]])[0].scores),
}
print(isa.name)
for name, result in results.items():
    assert result.any(), name
    print(name, result.shape, zlib.crc32(result.tobytes()))
