"""Turn a model's scores into the predictions that a source gives."""

import numpy as np

from ..arrays import Floats
from ..kinds.scales import Options, Prediction, Scale
from .ranker import Ranker
from .storage import Model
from .tagger import Tagger

# A prediction lists the probabilities of at most this many choices. The others share the rest.
_MOST_LISTED = 8
_DIGITS = 5
# A linear model is too sure of what it rules out, so this much probability is spread evenly.
_SURPRISE = 0.02


def chances(model: Model, scale: Scale, scores: Floats, singles: int) -> Floats:
    """Return each task's probability of each choice of the scale, or of each option's applying.

    `singles` is the number of choices that exactly one example had. By Good and Turing's rule, the
    choices that no example had are together about as likely as those. They keep that probability,
    so that one person's label can still establish them.
    """
    known = model.probabilities(scores)
    if isinstance(model, Tagger):
        return known
    met = model.bands.astype(np.int64) if isinstance(model, Ranker) else model.classes
    unmet = scale.size - len(met)
    share = min((singles + 1) / (model.quality.texts + 1), unmet / scale.size)
    found = np.full((len(scores), scale.size), share / max(unmet, 1))
    found[:, met] = (1 - share) * known
    return np.asarray((1 - _SURPRISE) * found + _SURPRISE / scale.size)


def predictions_of(scale: Scale, chances: Floats) -> list[Prediction]:
    names = np.fromiter(scale.listed, object)
    if isinstance(scale, Options):
        confidence = np.maximum(chances, 1 - chances).prod(axis=1).round(_DIGITS)
        return [
            Prediction(names[own > 0.5].tolist(), sure, dict(zip(names, listed, strict=True)))
            for own, sure, listed in zip(
                chances, confidence.tolist(), chances.round(_DIGITS).tolist(), strict=True
            )
        ]
    right = scale.agreement(chances)
    labels, confidence = names[right.argmax(axis=1)], right.max(axis=1).clip(max=1).round(_DIGITS)
    if scale.chances(Prediction(names[0], 1.0)) is None:  # A slider makes no use of them.
        return list(map(Prediction, labels.tolist(), confidence.tolist()))
    top = np.argsort(-chances, axis=1)[:, :_MOST_LISTED]
    shares = np.take_along_axis(chances, top, axis=1).round(_DIGITS)
    listed = map(dict, map(zip, names[top].tolist(), shares.tolist()))
    return list(map(Prediction, labels.tolist(), confidence.tolist(), listed))
