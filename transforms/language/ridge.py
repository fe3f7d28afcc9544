"""Ridge regression from words to any number of targets."""

import numpy as np
import scipy.sparse as sparse

from failtrail.transforms.language.kinds import Numbers

_STEPS = 8


def ridge(examples: sparse.csr_array, targets: Numbers | sparse.csr_array, penalty: float) -> Numbers:
    """A column of word weights a target, by conjugate gradients on all targets at once."""
    flipped = examples.T.tocsr()
    moments = flipped @ targets
    residual = moments if isinstance(moments, np.ndarray) else moments.toarray()
    weights, direction = np.zeros_like(residual), residual.copy()
    error = np.einsum("ij,ij->j", residual, residual)
    for _ in range(_STEPS):
        moved = flipped @ (examples @ direction) + np.float32(penalty) * direction
        step = error / np.maximum(np.einsum("ij,ij->j", direction, moved), 1e-12)
        weights += step * direction
        residual -= step * moved
        error, earlier = np.einsum("ij,ij->j", residual, residual), error
        direction *= error / np.maximum(earlier, 1e-12)
        direction += residual
    return np.asarray(weights, dtype=np.float32)
