"""Synthetic stand-ins for AR's sunglasses and scarves."""

from dataclasses import replace

import numpy as np

from calibration.compare.pictures import Pictures
from calibration.subpattern import Labels

# Top and bottom, as shares of the height of a head framed as in ORL.
_BARS = (0.36, 0.54), (0.66, 1.0)
_BARRED_SHARE = 3 / 13  # for each bar, as in AR


def with_bars(pictures: Pictures) -> tuple[Pictures, Labels]:
    """Black bars over the eyes of some of each person's pictures, and the mouth of others.

    Also gives the indices of those pictures.
    """
    grey, random, barred = pictures.grey.copy(), np.random.default_rng(0), []
    for person, count in enumerate(pictures.counts):
        own = random.permutation(np.flatnonzero(pictures.people == person))
        each = round(count * _BARRED_SHARE)
        for number, bar in enumerate(_BARS):
            chosen = own[number * each : (number + 1) * each]
            top, bottom = (round(share * grey.shape[1]) for share in bar)
            grey[chosen, top:bottom] = 0
            barred.append(chosen)
    return replace(pictures, grey=grey), np.concatenate(barred)
