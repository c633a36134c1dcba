"""Prints each kernel's gain from more threads: python -m benchmarks.scaling. It needs the real images."""

import timeit
from functools import partial

import numpy as np

import pfdp
from benchmarks import inputs
from benchmarks.pages import duration
from pfdp.runtime import isa
from pfdp.runtime.cores import usable_cores


def screen_all(model, folder, workers):
    return list(model.screen(folder, workers=workers))


def main():
    colour = inputs.mosaic(inputs.photos(), *inputs.SIZES["12 MP"])
    match = partial(pfdp.count_matches, templates=pfdp.Templates.from_patches(inputs.patches()))
    works = {
        "`count_matches`, 12 MP": partial(match, colour),
        "`count_matches`, 271 photos": partial(match, inputs.photos()),
    }
    for size in ("1024x1024", "12 MP", inputs.BATCH):
        for kernel in (pfdp.kaze, pfdp.lbp_histogram, pfdp.frangi):
            works[f"`{kernel.__name__}`, {size}"] = partial(kernel, inputs.grey(size))
    works["`gaussian`, sigma 4, 12 MP"] = partial(pfdp.gaussian, np.float32(inputs.grey("12 MP")), 4)
    _, first, second, _ = inputs.pairs()[0]
    descriptors = [pfdp.kaze(image, max_keypoints=5000).descriptors for image in inputs.pairs()[20][1:3]]
    works["`match_images`, one pair"] = partial(pfdp.match_images, first, second)
    works["`match_images`, 100 pairs"] = partial(pfdp.match_images, [first] * 100, [second] * 100)
    works["`match_descriptors`, 5,000 a side"] = partial(pfdp.match_descriptors, *descriptors)
    works["`find_patch`, 12 MP"] = partial(pfdp.find_patch, colour, colour[700:764, 900:964])
    works["`match_regions`, 12 MP"] = partial(pfdp.match_regions, colour, match.keywords["templates"])
    works["`find_copies`, 271 photos"] = partial(pfdp.find_copies, inputs.DATA / "throat")
    works["Screening 271 files"] = partial(screen_all, pfdp.load_model("throat"), inputs.DATA / "throat")
    threads = [count for count in (2, 4, 8, 16, 32, 64) if count <= usable_cores()]
    print(f"{isa.name} build\n\n| Work | 1 thread |", *(f"{count} |" for count in threads))
    print("|---" * (len(threads) + 2) + "|")
    for name, work in works.items():
        one, *more = (min(timeit.repeat(partial(work, workers=count), number=1, repeat=9)) for count in [1, *threads])
        print(f"| {name} | {duration(one)} |", *(f"{one / time:.1f}x |" for time in more), flush=True)


if __name__ == "__main__":
    main()
