"""The model of regions: its sweeps over a batch, and what it concludes about each site.

Three things are inferred about a site: whether anything is there (`presence.py`), where it lies
(`spans.py` or `boxes.py`), and what its label is (`contests.py`). They are swept in turn with the
workers' counts until they settle. Then `lexicon.py` adds what other tasks say of such regions.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ...arrays import Floats, Ints, Records
from ...engine.kernels import USEFUL
from ..messages import record
from ..protocol import OnSweep
from . import tallies as t
from .contests import Rates, label_contest, shares
from .geometry import Geometry
from .layout import Batch, total
from .lexicon import Beliefs, Traits, weigh
from .presence import REPEATED, Presence

USUAL_F1 = 0.8  # This is expected of the results before any answer.
_MOST_SWEEPS, _ABSORB_SWEEPS, _TOLERANCE = 100, 3, 2e-3
# For merit, the least useful worker is confirmed this share as often as the crowd is, and one who
# ignores the task the second share as often.
_BARELY_USEFUL, _BY_LUCK = 0.6, 0.08
_RULED_OUT = 30.0
# Real workers' mistakes at one site have about this correlation. A crowd's `herding` is its own as
# a multiple of this. It starts at 1, as if this many pairs of answers had shown it.
_USUAL_CORRELATION, _USUAL_PAIRS, _MOST_HERDING = 0.1, 200, 2.5
# With fewer answers than this, a mistake that two of them share passes for the truth.
_ENOUGH_SEATS = 4
# At a herding of 1 or more, the log odds of a site's being true lose this share of their size.
_TEMPERING = 0.4


class Sites(NamedTuple):
    """What is concluded about the sites of a batch."""

    true: Floats
    # The probability of each form and each label option, supposing that its site is true. The rest
    # of a site's probability is for what nobody said.
    form_chance: Floats
    option_chance: Floats


def label_rates(geometry: Geometry) -> Rates:
    return Rates.for_labels(t.COMMON + len(geometry.unknown()), len(geometry.labels))


def unknown_crowd(geometry: Geometry) -> Records:
    """Return all that is learned of a crowd, apart from its lexicon, as it is before any answer."""
    counts = [t.unknown_crowd(), geometry.unknown(), label_rates(geometry).unknown()]
    return record(
        counts=np.concatenate(counts),
        label_shares=np.full(len(geometry.labels), 1 / len(geometry.labels)),
        true_share=0.5,
        repeating=REPEATED,
        f1=USUAL_F1,
        herding=1.0,
        site_weights=np.zeros(geometry.keys + 1),
        form_weights=np.zeros(geometry.keys + 1),
        option_weights=np.zeros(geometry.keys),
    )


class Inference:
    """The inference of one batch."""

    def __init__(self, geometry: Geometry, batch: Batch, known: Floats, crowd: Records) -> None:
        """Start from a vote.

        `known` has each worker's counts from outside the batch. `crowd` is changed in place by
        whatever is learned.
        """
        teaches = batch.task_teaches
        self.geometry, self.batch, self.crowd, self._known = geometry, batch, crowd, known
        self.teaches = teaches[batch.site_task]
        self._counts = teaches[batch.answer_task]
        # A lone answer says nothing about its worker.
        checked = teaches & ((batch.task_answers > 1) | batch.task_has_gold)
        self._checked, self._site_checked = checked[batch.answer_task], checked[batch.site_task]
        self.presence, self.placing = Presence.by_vote(batch), geometry.placing(batch, known)
        self.labels, self.option_label = label_contest(
            batch, len(geometry.labels), label_rates(geometry), known
        )

    def sweep(self, on_sweep: OnSweep, *, learn: bool) -> bool:
        """Infer the sites from the marks, and return whether that converged."""
        batch, worker, change = self.batch, self.batch.answer_worker, 0.0
        for sweep in range(_MOST_SWEEPS if learn else _ABSORB_SWEEPS):
            before = self.presence.true, self.placing.chance, self.labels.chance
            sent = self._count(learn=learn)
            here = np.array([total(worker, column, len(self._known)) for column in sent.T]).T
            others = ((self._known[:, : t.COMMON] + here)[worker] - sent[batch.answer_twin]).clip(0)
            counts = self.crowd["counts"]
            habits = t.Habits.of(others, counts)
            self.presence = self.presence.updated(
                batch, habits, counts, float(self.crowd["repeating"])
            )
            if learn:
                self.crowd["repeating"] = self.presence.repeating(
                    batch, habits, counts, float(self.crowd["repeating"]), self._site_checked
                )
            self.placing.update(counts)
            self.labels.update(counts, self._label_prior)
            after = self.presence.true, self.placing.chance, self.labels.chance
            moved = np.concatenate(after) - np.concatenate(before)
            change = float(np.sqrt(moved @ moved / max(len(moved), 1)))
            if on_sweep:
                on_sweep(change)
            if learn and change < _TOLERANCE and sweep >= _ABSORB_SWEEPS:
                break
        if learn:
            self.crowd["herding"] = self._herding(habits)
        return change < _TOLERANCE

    def messages(self) -> tuple[Ints, Ints, Floats]:
        """Return what the answers add to their workers' rows, as answers, columns and amounts."""
        sent = self._count(learn=False)
        sent[:, t.MERIT] = self._merit(sent)
        parts = [
            (*sent.nonzero(), sent[sent != 0]),
            self.placing.messages(),
            self.labels.messages(),
        ]
        answer, column, amount = map(np.concatenate, zip(*parts, strict=True))
        kept = np.flatnonzero(amount.astype(np.float32))
        kept = kept[np.argsort(answer[kept], kind="stable")]
        return answer[kept], column[kept], amount[kept]

    @property
    def beliefs(self) -> Beliefs:
        labels, true = self.labels, self.presence.true
        return Beliefs(true, self.placing.chance, labels.site, self.option_label, labels.chance)

    def learn_weights(self, traits: Traits) -> None:
        """Learn how far each trait of the lexicon predicts what the workers say."""
        batch, crowd, labels = self.batch, self.crowd, self.labels
        weight, usual = self.presence.true * self._site_checked, logit(crowd["true_share"])
        odds = np.where(
            batch.site_has_gold, _RULED_OUT * (2 * self.presence.true - 1), self.presence.odds
        )
        # Each site is a group of two rows, of which the second stands for there being nothing.
        crowd["site_weights"] = weigh(
            np.tile(np.arange(batch.sites), 2),
            np.vstack([traits.sites, 0 * traits.sites]),
            np.repeat([usual, 0], batch.sites),
            np.append(odds - usual, 0 * odds),
            np.tile(1.0 * self._site_checked, 2),
        )
        # Gold has left no chance to the other forms and labels of its site.
        form, prior = batch.form_site, labels.prior
        evidence = self.placing.evidence - _RULED_OUT * (self.placing.chance == 0)
        crowd["form_weights"] = weigh(form, traits.forms, 0 * evidence, evidence, weight[form])
        evidence = labels.evidence - _RULED_OUT * (labels.chance == 0)
        crowd["option_weights"] = weigh(
            labels.site, traits.options, prior, evidence, weight[labels.site]
        )

    def sites(self, traits: Traits) -> Sites:
        """Join what the marks say with what the lexicon says. Gold is not considered."""
        batch, crowd, labels = self.batch, self.crowd, self.labels
        odds = self.presence.odds + traits.sites @ crowd["site_weights"]
        true = expit(self.tempering * odds)
        logs = self.placing.evidence + traits.forms @ crowd["form_weights"]
        forms = shares(batch.form_site, logs, batch.sites) * self.placing.said()[batch.form_site]
        logs = labels.evidence + labels.prior + traits.options @ crowd["option_weights"]
        options = shares(labels.site, logs, batch.sites)
        all_said = np.bincount(labels.site, minlength=batch.sites) == len(self.geometry.labels)
        options *= np.where(all_said, 1.0, labels.said())[labels.site]
        # A form is possible only as far as no stronger site's region lies across it.
        weaker, stronger = batch.clashes
        taken = total(weaker, (true[batch.form_site] * forms)[stronger], len(forms)).clip(max=0.999)
        free = 1 - total(batch.form_site, forms * taken, batch.sites)
        return Sites(true * free, forms * (1 - taken) / free[batch.form_site], options)

    @property
    def tempering(self) -> float:
        """The weight of the evidence that a region is there, or that none is."""
        return 1 - _TEMPERING * min(float(self.crowd["herding"]), 1)

    def _herding(self, habits: t.Habits) -> float:
        """Return how far workers miss or misplace the same regions, beside a usual crowd."""
        batch, site = self.batch, self.batch.seat_site
        usual = (habits.finding * habits.care)[batch.seat_answer]
        right = np.zeros(len(site))
        right[batch.seat_is_marked] = self.placing.of_marks() * self.labels.of_marks()
        seats = np.bincount(site, minlength=batch.sites)
        weight = self.presence.true * self.teaches * (seats >= _ENOUGH_SEATS)

        def over_pairs(amounts: Floats) -> float:
            sums, squares = (total(site, one, batch.sites) for one in (amounts, amounts**2))
            return float(weight @ (sums**2 - squares)) / 2

        prior = _USUAL_PAIRS * USUAL_F1 * (1 - USUAL_F1)
        together = over_pairs(right - usual) / _USUAL_CORRELATION + prior
        most = over_pairs(np.sqrt(usual * (1 - usual))) + prior
        return float(np.clip(together / most, 0, _MOST_HERDING))

    @property
    def _label_prior(self) -> Floats:
        return np.asarray(np.log(self.crowd["label_shares"][self.option_label]))

    def _count(self, *, learn: bool) -> Floats:
        """Count what each answer shows of its worker, and with `learn` what they show of all."""
        batch, true = self.batch, self.presence.true
        right = true[batch.mark_site] * self.placing.of_marks() * self.labels.of_marks()
        sent = np.zeros((batch.answers, t.COMMON))
        sent.T[[t.CHANCES, t.FOUND, t.INVENTED]] = self.presence.counts(batch)
        sent[:, t.RIGHT] = total(batch.mark_answer, right, batch.answers)
        confirmed = right * batch.site_is_compared[batch.mark_site]
        sent[:, t.CONFIRMED] = total(batch.mark_answer, confirmed, batch.answers)
        sent[:, t.CHECKED] = 1
        sent *= self._checked[:, None]
        sent[:, t.LABELS] = self._counts
        weight = true * self._site_checked
        self.placing.count(weight)
        self.labels.count(weight)
        if learn:
            counts = [sent.sum(axis=0), self.placing.crowd_counts(), self.labels.crowd_counts()]
            self.crowd["counts"] = unknown_crowd(self.geometry)["counts"] + np.concatenate(counts)
            amounts = (true * self.teaches)[self.labels.site] * self.labels.chance
            given = total(self.option_label, amounts, len(self.geometry.labels)) + 5
            self.crowd["label_shares"] = given / given.sum()
            self.crowd["true_share"] = (weight.sum() + 1) / (self._site_checked.sum() + 2)
        return sent

    def _merit(self, sent: Floats) -> Floats:
        """Return the log odds that each answer adds to its worker's being useful.

        Each region that the answer marked or missed is a trial, which succeeds if it is confirmed.
        """

        def trials(counts: Floats) -> Floats:
            unconfirmed = counts[..., t.RIGHT] - counts[..., t.CONFIRMED]
            return np.asarray(counts[..., t.CHANCES] + counts[..., t.INVENTED] - unconfirmed)

        crowd, hits = self.crowd["counts"], sent[:, t.CONFIRMED]
        useful, lucky = crowd[t.CONFIRMED] / trials(crowd) * np.array([_BARELY_USEFUL, _BY_LUCK])
        support = hits * np.log(useful / lucky)
        support += (trials(sent) - hits) * np.log((1 - useful) / (1 - lucky))
        return np.asarray(
            self._checked * np.logaddexp(np.log(1 - USEFUL), np.log(USEFUL) + support)
        )
