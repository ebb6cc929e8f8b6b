"""Who is whose neighbour. Each graph is a (count, count) matrix whose rows sum to 1."""

import cv2
import numpy as np
import scipy.linalg
import scipy.sparse
from sklearn.neighbors import kneighbors_graph

from calibration.methods.base import flatten
from edge.arrays import Floats, unit_length

_SCALES = np.linspace(1, 0.2, 9)
_RIDGE = 1e-3  # of the local Gram matrix's trace, as in scikit-learn's LLE


def nearest_graph(rows: Floats, neighbours: int) -> Floats:
    """Two rows are joined when either is among the other's nearest."""
    near = kneighbors_graph(rows, min(neighbours, len(rows) - 1))
    weights = np.zeros(near.shape)
    for row, joined in enumerate((near + near.T).tolil().rows):
        offsets = rows[joined] - rows[row]
        gram = offsets @ offsets.T
        gram += _RIDGE * (np.trace(gram) or 1) * np.eye(len(joined))
        weights[row, joined] = scipy.linalg.solve(gram, np.ones(len(joined)), assume_a="pos")
    return _shares(weights)


def multiscale_graph(pictures: Floats, sparsity: int) -> Floats:
    """MSNG: the pictures that help to code this one at more scales than is usual for it."""
    counts, strengths = np.zeros((2, len(pictures), len(pictures)))
    for scale in _SCALES:
        codes = sparse_codes(flatten(_pyramid_level(pictures, scale)), sparsity)
        counts += codes != 0
        strengths += np.abs(codes)
    usual = counts.sum(axis=1) / np.maximum(np.count_nonzero(counts, axis=1), 1)
    chosen = counts > usual[:, None]
    chosen[~chosen.any(axis=1)] = True  # when all scales agree, no count exceeds the mean
    return _shares(strengths * chosen)


def sparse_codes(rows: Floats, sparsity: int) -> Floats:
    """Orthogonal matching pursuit of each row over all the others, at unit length.

    All rows advance together. scikit-learn would need a copy of the dictionary for each.
    """
    atoms = unit_length(rows)
    gram = (atoms @ atoms.T).astype(float)
    own = np.arange(len(rows))[:, None]
    used, codes = own[:, :0], np.zeros_like(gram)
    for _ in range(min(sparsity, len(rows) - 1)):
        fits = np.abs(gram - scipy.sparse.csr_array(codes) @ gram)
        fits[own, own] = fits[own, used] = -1
        used = np.column_stack([used, fits.argmax(axis=1)])
        # The ridge is for copies and blank pictures.
        among = gram[used[:, :, None], used[:, None]] + 1e-10 * np.eye(used.shape[1])
        codes[own, used] = np.linalg.solve(among, gram[own, used, None])[..., 0]
    return np.where(np.abs(codes) > 1e-6, codes, 0)


def _pyramid_level(pictures: Floats, scale: float) -> Floats:
    if scale == 1:
        return pictures
    size = [max(1, round(side * scale)) for side in pictures.shape[:0:-1]]
    blur = 0.5 * (scale**-2 - 1) ** 0.5  # keeps half a pixel of blur at every level
    return np.array([cv2.resize(cv2.GaussianBlur(one, (0, 0), blur), size) for one in pictures])


def _shares(weights: Floats) -> Floats:
    """A sample with no neighbour rebuilds itself, and so constrains nothing."""
    weights = weights + np.diag(~weights.any(axis=1))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
