"""Storing a blend as one checksummed blob, so that any process can apply it without a fit."""

import io
from dataclasses import fields
from itertools import islice

import numpy as np

from ..kinds.scales import Scale
from ..routing.snapshot import Blob, CorruptError, seal, unseal
from .blend import Blend
from .model import JointModel, Parameters
from .panel import Panel
from .trust import Trust
from .versions import Versions

# The number of arrays in each part of a blob, in the order in which `pack` writes them.
_PARTS = (len(fields(Panel)), len(Parameters._fields), len(Versions._fields), len(Trust._fields), 4)


def pack(blend: Blend) -> bytes:
    joint, file = blend.joint, io.BytesIO()
    np.savez(
        file,
        *vars(joint.panel).values(),
        *joint.parameters,
        *blend.versions,
        *blend.trust,
        joint.workers,
        np.array(blend.sources, np.int64),
        blend.usual,
        blend.reach,
    )
    return seal(np.frombuffer(file.getvalue(), np.uint8))


def restore(blob: Blob, scale: Scale) -> Blend:
    """Unpack a stored blend, or raise CorruptError."""
    with np.load(io.BytesIO(unseal(blob))) as file:
        if len(file) != sum(_PARTS):
            raise CorruptError("The model's state was stored by another version.")
        arrays = iter(file.values())
        panel, parameters, versions, earned, rest = (list(islice(arrays, size)) for size in _PARTS)
    workers, sources, usual, reach = rest
    if usual.shape != (scale.units + 1, scale.size):
        raise CorruptError("The model's state was stored for other choices.")
    joint, trust = JointModel(Panel(*panel), Parameters(*parameters), workers), Trust(*earned)
    trust = trust._replace(promising=bool(trust.promising))
    return Blend(sources.tolist(), Versions(*versions), joint, usual, float(reach), trust)
