"""What cameras and phones make of an RGB picture: frames in their layouts, and video clips."""

import io

import av
import numpy as np

import pfdp

#: The shares of red and of blue in luma.
MATRICES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
FORMATS = ["rgb", "rgba", "bgra", "nv12", "nv21", "i420"]


def planes_of(rgb, matrix="bt601", full_range=True):
    """Luma, and blue and red chroma at half the size, rounded up."""
    red_share, blue_share = MATRICES[matrix]
    red, green, blue = rgb.astype(np.float32).transpose(2, 0, 1)
    luma = red_share * red + (1 - red_share - blue_share) * green + blue_share * blue
    chroma = np.stack([(blue - luma) / (2 - 2 * blue_share), (red - luma) / (2 - 2 * red_share)])
    chroma = np.pad(chroma, [(0, 0), (0, luma.shape[0] % 2), (0, luma.shape[1] % 2)], mode="edge")
    chroma = (chroma[:, ::2, ::2] + chroma[:, 1::2, ::2] + chroma[:, ::2, 1::2] + chroma[:, 1::2, 1::2]) / 4
    if not full_range:
        luma, chroma = 16 + luma * 219 / 255, chroma * 224 / 255
    return [plane.round().clip(0, 255).astype(np.uint8) for plane in (luma, *(chroma + 128))]


def arrays_of(rgb, format, matrix="bt601", full_range=True):
    """One for each plane, with a row for each of its rows of bytes."""
    if format in FORMATS[:3]:
        ordered = rgb[..., ::-1] if format == "bgra" else rgb
        pixels = ordered if format == "rgb" else np.dstack([ordered, np.zeros_like(rgb[..., 0])])
        return [np.ascontiguousarray(pixels).reshape(len(rgb), -1)]
    luma, blue, red = planes_of(rgb, matrix, full_range)
    if format == "i420":
        return [luma, blue, red]
    pairs = np.dstack([blue, red] if format == "nv12" else [red, blue])
    return [luma, pairs.reshape(len(pairs), -1)]


def frame_of(upright, format, *, rotation=0, matrix="bt601", full_range=True):
    """In one block, and stored as a camera that needs this rotation would store it."""
    stored = np.rot90(upright, rotation // 90)
    block = b"".join(array.tobytes() for array in arrays_of(stored, format, matrix, full_range))
    height, width = stored.shape[:2]
    return pfdp.Frame(block, width, height, format, rotation=rotation, matrix=matrix, full_range=full_range)


def clip_of(pictures, container="mp4", codec="libx264", *, pixels="yuv420p", prepare=None, crf=18, **tags):
    """The bytes of a file. `tags` are the colour codes to state and to encode by; `prepare` may alter the stream."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        options = {"crf": str(crf), "preset": "veryfast"} if codec == "libx264" else {}
        stream = output.add_stream(codec, 30, options)
        stream.cctx.pix_fmt, stream.cctx.thread_count = pixels, 1
        if codec != "libx264":
            stream.cctx.bit_rate = 8_000_000
        for name, code in tags.items():
            setattr(stream.cctx, name, code)
        if prepare:
            prepare(stream)
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24").reformat(
                format=pixels, dst_colorspace=tags.get("colorspace"), dst_color_range=tags.get("color_range"), threads=1
            )
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return file.getvalue()
