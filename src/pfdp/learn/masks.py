"""What the masks of a data set mean for the model that is fitted on it."""

import numpy as np

from pfdp.features.masking import is_masked
from pfdp.features.region import MaskRule
from pfdp.learn.training import Training

#: If the shares of masked images in two classes differ by more, having a mask tells much of the class.
_MOST_DIFFERENCE = 0.4
#: A model judges masked images, or whole ones, if at least this share of those that it was fitted on were such.
_LEAST_SHARE = 0.1


def mask_rule(training: Training) -> MaskRule:
    """Raises where masks go with a class, as when lesions are outlined and healthy images are not."""
    masked = np.array([is_masked(photo) for photo in training.photos])
    shares = [masked[training.truth == place].mean() for place in range(len(training.classes))]
    if max(shares) - min(shares) > _MOST_DIFFERENCE:
        most, fewest = training.classes[np.argmax(shares)], training.classes[np.argmin(shares)]
        raise ValueError(
            f"{max(shares):.0%} of class {most!r} has masks and {min(shares):.0%} of class {fewest!r}, so a model "
            "would learn who has a mask; outline a region in every image, or in none"
        )
    if masked.mean() < _LEAST_SHARE:
        return "refused"
    return "required" if masked.mean() > 1 - _LEAST_SHARE else "allowed"
