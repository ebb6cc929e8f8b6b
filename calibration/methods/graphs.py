"""Who is whose neighbour. Each graph is a (count, count) matrix whose rows sum to 1."""

from collections.abc import Sequence

import cv2
import numpy as np
import scipy.linalg
import scipy.sparse
from sklearn.neighbors import kneighbors_graph

from calibration.methods.base import flatten
from edge.recognition.arrays import Floats, unit_length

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


def multiscale_graphs(pictures: Floats, sparsities: Sequence[int]) -> list[Floats]:
    """MSNG, for each sparsity."""
    by_scale = [sparse_codes(flatten(_pyramid_level(pictures, s)), sparsities) for s in _SCALES]
    return [recurring_graph(codes) for codes in zip(*by_scale, strict=True)]


def recurring_graph(by_scale: Sequence[scipy.sparse.csr_array]) -> Floats:
    """A picture's neighbours help to code it at more scales than its helpers do on average."""
    counts = np.sum([(codes != 0).toarray() for codes in by_scale], axis=0)
    strengths = sum(map(abs, by_scale[1:]), abs(by_scale[0])).toarray()
    usual = counts.sum(axis=1) / np.maximum(np.count_nonzero(counts, axis=1), 1)
    chosen = counts > usual[:, None]
    chosen[~chosen.any(axis=1)] = True  # when all scales agree, no count exceeds the mean
    return _shares(strengths * chosen)


def sparse_codes(rows: Floats, sparsities: Sequence[int]) -> list[scipy.sparse.csr_array]:
    """Orthogonal matching pursuit of each row over all the others, at unit length.

    All rows advance together. scikit-learn would need a copy of the dictionary for each.
    """
    atoms = unit_length(rows)
    gram = (atoms @ atoms.T).astype(float)
    own = np.arange(len(rows))[:, None]
    used, path = own[:, :0], [scipy.sparse.csr_array(gram.shape)]
    for step in range(1, min(max(sparsities) + 1, len(rows))):
        fits = np.abs(gram - path[-1] @ gram)
        fits[own, own] = fits[own, used] = -1
        used = np.column_stack([used, fits.argmax(axis=1)])
        # The ridge and the cut-off are for copies and blank pictures.
        among = gram[used[:, :, None], used[:, None]] + 1e-10 * np.eye(step)
        amounts = np.linalg.solve(among, gram[own, used, None]).ravel()
        amounts[np.abs(amounts) < 1e-6] = 0
        path.append(scipy.sparse.csr_array((amounts, (own.repeat(step), used.ravel())), gram.shape))
    return [path[min(sparsity, len(path) - 1)] for sparsity in sparsities]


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
