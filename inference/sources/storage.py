"""Storing a blend as one checksummed blob, so that any process can apply it without a fit."""

import io

import numpy as np

from ..kinds.scales import Scale
from ..routing.snapshot import Blob, CorruptError, seal, unseal
from .blend import Blend
from .checks import Checks, Support
from .model import JointModel, Parameters
from .panel import Panel


def pack(blend: Blend) -> bytes:
    joint, checks, file = blend.joint, blend.checks, io.BytesIO()
    np.savez(
        file,
        *vars(joint.panel).values(),
        *joint.parameters,
        joint.workers,
        np.array(blend.sources, np.int64),
        blend.usual,
        np.array([blend.reach, checks.share]),
        np.array(checks.support.value),
    )
    return seal(np.frombuffer(file.getvalue(), np.uint8))


def restore(blob: Blob, scale: Scale) -> Blend:
    """Unpack a stored blend, or raise CorruptError.

    Only the share and the verdict of its checks were stored.
    """
    with np.load(io.BytesIO(unseal(blob))) as file:
        *learned, workers, sources, usual, numbers, support = file.values()
    if usual.shape != (scale.units + 1, scale.size):
        raise CorruptError("The model's state was stored for other choices.")
    split, (reach, share) = -len(Parameters._fields), numbers.tolist()
    joint = JointModel(Panel(*learned[:split]), Parameters(*learned[split:]), workers)
    return Blend(sources.tolist(), joint, usual, reach, Checks(share, Support(str(support))))
