import cv2
import pytest
import torch
from cykooz_resizer import FilterType, ImageData, PixelType, ResizeAlg, ResizeOptions, Resizer
from PIL import Image

import pfdp
from benchmarks import inputs

torch.set_num_threads(1)
SIZES = {
    "400x300": (300, 400),
    "1001x777": (777, 1001),
    "720p": (720, 1280),
    "1080p": (1080, 1920),
    "12 MP": (3000, 4000),
}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.contenders("pfdp", "two threads", "cykooz.resizer", "Pillow", "OpenCV", "PyTorch")
def test_resize(race, size):
    """Each peer starts from its own kind of image, made beforehand."""
    image = inputs.mouth(*SIZES[size])
    picture, tensor = Image.fromarray(image), torch.from_numpy(image).permute(2, 0, 1)[None]
    source, out = ImageData(*picture.size, PixelType.U8x3, image.tobytes()), ImageData(256, 256, PixelType.U8x3)
    resizer, options = Resizer(), ResizeOptions(resize_alg=ResizeAlg.convolution(FilterType.catmull_rom))
    contenders = {
        "pfdp": lambda: pfdp.resize(image, 256, workers=1),
        "two threads": lambda: pfdp.resize(image, 256, workers=2),
        "cykooz.resizer": lambda: resizer.resize(source, out, options),
        "Pillow": lambda: picture.resize((256, 256), Image.Resampling.BICUBIC),
        "OpenCV": lambda: cv2.resize(image, (256, 256), interpolation=cv2.INTER_AREA),
        "PyTorch": lambda: torch.nn.functional.interpolate(tensor, (256, 256), mode="bicubic", antialias=True),
    }
    race(f"`resize`, {size}", contenders)
