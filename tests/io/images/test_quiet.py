import io
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pydicom
import pytest
from numpy.testing import assert_array_equal

import pfdp
from pfdp.io.images.quiet import quietly
from tests.io.images.dicoms import RAMP, WIDE, dicom

ODD_FILES = {
    "spare pixels": dicom(WIDE, PixelData=("OW", WIDE.astype("<u2").tobytes() + bytes(20))),
    "unknown character set": dicom(WIDE, SpecificCharacterSet="ISO_IR 100").replace(b"ISO_IR 100", b"ISO_IR 999"),
}


@pytest.mark.parametrize("action", ["always", "error"])
@pytest.mark.parametrize("oddity", ODD_FILES)
def test_an_odd_dicom_file_is_read_in_silence(oddity, action):
    with warnings.catch_warnings(record=True, action=action) as heard:
        assert_array_equal(pfdp.read_image(ODD_FILES[oddity], gray=True), RAMP)
    assert not heard


@pytest.mark.parametrize("oddity", ODD_FILES)
def test_the_host_still_hears_from_its_own_pydicom(oddity):
    with warnings.catch_warnings(record=True, action="always") as heard:
        pfdp.read_image(ODD_FILES[oddity])
        pixels = pydicom.dcmread(io.BytesIO(ODD_FILES[oddity])).pixel_array
    assert_array_equal(pixels, np.uint16(RAMP))
    assert heard


def test_other_threads_and_deprecations_are_heard():
    with warnings.catch_warnings(record=True, action="always") as heard, quietly(), ThreadPoolExecutor(1) as pool:
        warnings.warn("a decoder's", stacklevel=1)
        warnings.warn("deprecated", DeprecationWarning, stacklevel=1)
        pool.submit(warnings.warn, "another thread's").result()
    assert [str(warning.message) for warning in heard] == ["deprecated", "another thread's"]
