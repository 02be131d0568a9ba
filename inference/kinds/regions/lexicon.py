"""What the crowd made of regions like this one on other tasks.

A form has *keys*, which hash traits such as its text, its neighbouring words or its size. Under
each key the lexicon counts how often such a site was true, such a form won, and each label was
given. Each count gives a log ratio, without the task's own part, and a conditional logit weighs
those ratios by maximum marginal likelihood. So a trait that predicts nothing gets no weight.

The counts come from the workers' marks alone, and what the lexicon concludes teaches nothing about
the workers. Without that rule, the two drift off together, each explaining the other's errors.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ...arrays import Bools, Floats, Ints, Records
from .contests import shares
from .layout import Batch, total
from .tallies import Tally

# Under a form's key, these count its sites, the true ones, its wins against rival forms, and the
# wins that luck would give. Under the key of a form with a label, the first counts true regions.
_SITES, _TRUE, _WON, _LUCK = range(4)
ENTRY = np.dtype([("key", "<u4"), ("counts", "<f4", 4)])
# Between fits, only this many of the commonest keys are stored.
_MOST_ENTRIES = 8192
# A key's counts are shrunk to the usual rate, as if it had been seen this many more times.
_STRENGTH = 2.0
# The weights have a normal prior with this precision.
_PRECISION = 10.0
_MOST_STEPS, _TOLERANCE = 20, 0.01


class Beliefs(NamedTuple):
    """What the workers' marks say of a batch's sites."""

    true: Floats
    form_chance: Floats
    option_site: Ints  # These three have a row for each label that was given at a site.
    option_label: Ints
    option_chance: Floats


class Traits(NamedTuple):
    """Log ratios that speak for each site, form and label option, with a column for each key."""

    sites: Floats
    forms: Floats
    options: Floats


class Lexicon:
    """The counts of one batch."""

    def __init__(self, batch: Batch, beliefs: Beliefs, teaches: Bools, task_ids: Ints) -> None:
        """Count the sites that `teaches` marks. A task never reads what shares its id."""
        self._batch, self._beliefs = batch, beliefs
        site, option_site = batch.form_site, beliefs.option_site
        rivals, true = np.bincount(site)[site], beliefs.true[site]
        chance, contested = beliefs.form_chance, true * (rivals > 1)
        of_forms = np.column_stack([chance, chance * true, chance * contested, contested / rivals])
        of_options = np.zeros((len(option_site), 4))
        of_options[:, _SITES] = beliefs.true[option_site] * beliefs.option_chance
        labelled = batch.form_keys[batch.site_lead[option_site]]
        labelled = (labelled + (beliefs.option_label[:, None] + 1) * 0x9E3779B1) % 2**32
        width, sites = batch.form_keys.shape[1], np.concatenate([site, option_site])
        self._keys = np.concatenate([batch.form_keys, labelled]).ravel()
        self._owners = task_ids[batch.site_task[sites]].repeat(width)
        self._amounts = (np.vstack([of_forms, of_options]) * teaches[sites, None]).repeat(width, 0)

    def learn(self) -> tuple[Floats, Records, Ints, Records]:
        """Return the counts for `traits`, and the entries to store.

        After those come each task's own part of the entries, as its id and as entries.
        """
        tally = Tally(self._keys, self._owners)
        counts = np.column_stack([tally.others(column) for column in self._amounts.T])
        sums = np.column_stack([tally.sums(column) for column in self._amounts.T])
        kept = np.sort(np.argsort(-sums.max(axis=1), kind="stable")[:_MOST_ENTRIES])
        owned = [tally.owned(column) for column in self._amounts.T]
        (owner, key, _), own = owned[0], np.column_stack([part[2] for part in owned])
        stored = np.isin(key, tally.keys[kept]) & own.any(axis=1)
        entries = _entries(tally.keys[kept], sums[kept])
        return counts, entries, owner[stored], _entries(key[stored], own[stored])

    def look_up(self, entries: Records, owners: Ints, own: Records) -> Floats:
        """Return the counts for `traits` from stored entries, less each task's own part of them."""
        whole = _find(self._keys, entries["key"], entries["counts"])
        part = _find(self._owners << 32 | self._keys, owners << 32 | own["key"], own["counts"])
        return np.maximum(whole - part, 0)

    def traits(self, counts: Floats, true_share: float, label_shares: Floats) -> Traits:
        """Turn counts into log ratios, given the usual share of true sites and of each label."""
        batch, beliefs = self._batch, self._beliefs
        counts = counts.reshape(-1, batch.form_keys.shape[1], 4)
        sites, true, won, luck = counts[: len(batch.form_site)].transpose(2, 0, 1)
        odds = logit((true + _STRENGTH * true_share) / (np.maximum(sites, true) + _STRENGTH))
        odds = (odds - logit(true_share)) * beliefs.form_chance[:, None]
        of_sites = [total(batch.form_site, column, batch.sites) for column in odds.T]
        wins = np.log((won + _STRENGTH / 2) / (luck + _STRENGTH / 2))
        usual = label_shares[beliefs.option_label, None]
        given = counts[len(batch.form_site) :, :, _SITES]
        return Traits(
            np.column_stack([*of_sites, np.ones(batch.sites)]),
            np.column_stack([wins, np.log1p(true[:, 0])]),
            np.log1p(given / (_STRENGTH * usual)),
        )


def weigh(group: Ints, traits: Floats, prior: Floats, evidence: Floats, weight: Floats) -> Floats:
    """Return the weights of the traits that best predict the evidence, by EM with Newton steps.

    One row of each group is the truth. `prior` and `evidence` are logs, and `weight` says how much
    each row's group counts.
    """
    kept = (weight > 0) & (np.bincount(group)[group] > 1)
    traits, prior, evidence, weight = traits[kept], prior[kept], evidence[kept], weight[kept]
    groups, group = np.unique(group[kept], return_inverse=True)
    found, ridge = np.zeros(traits.shape[1]), _PRECISION * np.eye(traits.shape[1])
    for _ in range(_MOST_STEPS if len(groups) else 0):
        logs = prior + traits @ found
        before, after = (shares(group, logs + more, len(groups)) for more in (0, evidence))
        means = np.array([total(group, before * column, len(groups)) for column in traits.T]).T
        centred = traits - means[group]
        curvature = (centred.T * (before * weight)) @ centred + ridge
        step = np.linalg.solve(curvature, centred.T @ ((after - before) * weight) - ridge @ found)
        found += step
        if np.abs(step).max() < _TOLERANCE:
            break
    return found


def _entries(keys: Ints, counts: Floats) -> Records:
    entries = np.zeros(len(keys), ENTRY)
    entries["key"], entries["counts"] = keys, counts
    return entries


def _find(wanted: Ints, keys: Ints, counts: Floats) -> Floats:
    """Return the counts under each wanted key, or zeros. The `keys` must be sorted."""
    if not len(keys):
        return np.zeros((len(wanted), 4))
    at = np.searchsorted(keys, wanted.astype(keys.dtype)).clip(max=len(keys) - 1)
    return np.asarray(counts[at] * (keys[at] == wanted)[:, None], float)
