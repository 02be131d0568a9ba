"""The engine's compiled loops. They share one file because numba's cache misses edits in another.

`visit` is the main one. It updates each task in turn, by weighing every answer and every lure at
each node of a grid over difficulty and discrimination, and then sends a message to each of the
task's workers. A lure is the choice that attracts a task's guesses. docs/explanation/model.md has
the maths.

All the loops are serial, because numba's thread pool kills Celery's forked children. Scratch space
is flat arrays of records indexed by unsigned integers, since address arithmetic would otherwise
cost more than the maths. Plain Python makes the arrays, which saves compiling the code for that.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import uint64
from scipy.special import ndtr

from ..arrays import Floats, Ints, Records
from .jit import kernel, step
from .model import CROWD

Record: TypeAlias = Any

CROWD_NODES = CROWD.grid.shape[1]
# With more labels than this, a task's difficulty is known so precisely that the grid must follow
# it.
ZOOM_ABOVE = 40
ZOOM_DIFFICULTY_NODES = 17
ZOOM_DISCRIMINATION_NODES = 9
# A worker's `merit` compares two hypotheses: that they only guess, and that they know this share of
# the answers.
USEFUL = 0.5
# One message can have negative precision, but the sum of a worker's messages may not go below this.
LEAST_PRECISION = -0.1
MAX_MARGIN = 60.0
HUGE, TINY = 1e100, 1e-30

_REACH, _STEPS = 8.0, 256
_X = np.arange(-_REACH * _STEPS, _REACH * _STEPS + 2) / _STEPS
# The probability of knowing is never exactly 0 or 1, which keeps every ratio finite.
_CDF = 1e-6 + (1 - 2e-6) * ndtr(_X)
_PDF = np.exp(-(_X**2) / 2) / math.sqrt(2 * math.pi)
# The two tables are interleaved, for the sake of the processor's cache.
_CDF_AND_PDF = np.stack([_CDF, _PDF], axis=1).ravel()


def _floats(*names: str) -> np.dtype[Any]:
    return np.dtype([(name, "f8") for name in names], align=True)


# A node is a point of the grid over difficulty and discrimination, with its prior weight.
NODE = _floats("difficulty", "discrimination", "prior")
# A slot stands for a class that one of the task's labels, or its gold, names. The last slot pools
# all the other classes. So the cost of a visit depends on how many classes were named, and not on
# how many there are.
SLOT = np.dtype(
    [
        ("choice", "i8"),
        ("prior", "f8"),
        ("difficulty", "f8"),  # What the class adds to the task's difficulty.
        ("log_scale", "f8"),  # The logarithm taken out of its weights, to keep them in range.
        ("mass", "f8"),  # The sum of its weights as the answer.
        ("scale", "f8"),  # The factor that turns those weights into probabilities.
        ("belief", "f8"),
        ("slope", "f8"),  # The derivative of the log likelihood in the class's difficulty.
    ],
    align=True,
)
# This holds a running product over the labels, the part of it that was moved into a logarithm, and
# the posterior weight that it finally becomes. There are two tables of these. For each answer and
# node, `answers` has the likelihood if nobody gave the lure. For each lure, answer and node,
# `lures` has the factor by which that lure raises the likelihood.
PRODUCT = _floats("value", "log", "weight")
# A cavity is what all the other labels say about one label's worker. `room` is the precision that
# this label's message may take away.
CAVITY = _floats("mean", "variance", "room", "lure", "habit")
# This holds the probability that a label's worker knows the answer at one node, and the terms that
# its derivatives in the ability need.
KNOWING = _floats("chance", "slope", "bend")
# There is one of these for each named class as a label, and each answer. `says` is the probability
# of that label from a worker who knows that answer. `known` sums the probability that it is the
# answer and that the label was given knowingly, divided by `says`.
SAYING = _floats("says", "known")


class Priors(NamedTuple):
    ability_mean: float
    ability_variance: float
    difficulty_sd: float
    discrimination_shape: float
    lure: float
    lure_strength: float
    habit_strength: float


class Classes(NamedTuple):
    """The shared classes' parameters. The last two are empty if confusions are not learned."""

    prior: Floats
    difficulty: Floats
    confusion: Floats  # For each true class, the distribution of labels from workers who know it.


class Tally(NamedTuple):
    """The sums that visits collect, from which `Classes` is estimated next."""

    known: Floats  # The number of labels given knowingly, by true class and label.
    slope: Floats  # The derivative of the log likelihood in each class's difficulty.
    labels: Floats  # The number of labels on the tasks of each class.


class Scratch(NamedTuple):
    nodes: Records
    slots: Records
    slot_of: Ints  # Each choice's slot, or -1 if it is in the pool.
    answers: Records
    lures: Records
    cavities: Records
    sayings: Records  # There is one for each named class and answer.
    knowing: Records  # There is one for each label, answer and node.


@step
def _normal(x: float) -> tuple[float, float]:
    """Return Φ(x) and φ(x) by interpolation, which is several times faster than erfc and exp."""
    # The position stays in range even if x is NaN.
    position = ((min(x, _REACH) if x > -_REACH else -_REACH) + _REACH) * _STEPS
    whole = np.int32(position)
    i, part = 2 * whole, position - whole
    cdf, pdf = _CDF_AND_PDF[uint64(i)], _CDF_AND_PDF[uint64(i + 1)]
    next_cdf, next_pdf = _CDF_AND_PDF[uint64(i + 2)], _CDF_AND_PDF[uint64(i + 3)]
    return cdf + part * (next_cdf - cdf), pdf + part * (next_pdf - pdf)


@step
def _adaptive_node(i: int, count: int, sd: float, reach: float) -> tuple[float, float]:
    """Return the offset and width of a node in a grid that follows the posterior.

    The grid is fine at its centre, but reaches far enough out to see a rival mode.
    """
    if count == 1:
        return 0.0, 1.0
    angle = (2 * i / (count - 1) - 1) * math.asinh(min(reach / (2 * sd), 100.0))
    return 2 * sd * math.sinh(angle), math.cosh(angle)


@step
def _fill_grid(task: Record, priors: Priors, fixed: Floats, nodes: Records) -> int:
    """Fill in a task's grid of nodes, and return its size.

    If the task has many labels, the grid is centred on its present posterior.
    """
    if task["count"] <= ZOOM_ABOVE:
        for j in range(fixed.shape[1]):
            node = nodes[j]
            node["difficulty"], node["discrimination"] = fixed[0, j], fixed[1, j]
            node["prior"] = fixed[2, j]
        return int(fixed.shape[1])
    sd, shape = priors.difficulty_sd, priors.discrimination_shape
    rows = ZOOM_DISCRIMINATION_NODES if shape < HUGE else 1
    columns = ZOOM_DIFFICULTY_NODES if sd > 0 else 1
    log_sd = math.sqrt(task["discrimination_var"]) / task["discrimination"]
    for row in range(rows):
        offset, height = _adaptive_node(row, rows, log_sd, 4 / math.sqrt(shape))
        tau = task["discrimination"] * math.exp(offset)
        for column in range(columns):
            offset, width = _adaptive_node(
                column, columns, math.sqrt(task["difficulty_var"]), 5 * sd
            )
            d = task["difficulty"] + offset
            log_prior = -0.5 * (d / sd) ** 2 if columns > 1 else 0.0
            log_prior += shape * (math.log(tau) - tau + 1) if rows > 1 else 0.0
            node = nodes[row * columns + column]
            node["difficulty"], node["discrimination"] = d, tau
            node["prior"] = width * height * math.exp(max(log_prior, -200.0))
    return rows * columns


@step
def _assign_slots(
    task: Record, labels: Records, class_prior: Floats, slot_of: Ints, slots: Records
) -> int:
    """Give a slot to each class that a label or gold names, and return how many there are."""
    named, rest = 0, 1.0
    for i in range(task["count"] + (task["gold"] >= 0)):
        choice = labels[uint64(task["start"] + i)]["choice"] if i < task["count"] else task["gold"]
        if slot_of[uint64(choice)] < 0:
            slot = slots[named]
            slot_of[uint64(choice)], slot["choice"] = named, choice
            slot["prior"] = class_prior[uint64(choice)] if task["shared"] else 1 / task["choices"]
            rest -= slot["prior"]
            named += 1
    slots[named]["prior"], slots[named]["belief"] = max(rest, TINY), 0.0
    return named


@step
def _reset_scratch(
    task: Record, classes: Classes, work: Scratch, named: int, used: int, size: int, confused: bool
) -> None:
    """Reset the slots and the products to their values before any label."""
    slots, slot_of = work.slots, work.slot_of
    for s in range(used):
        slots[s]["difficulty"] = slots[s]["slope"] = 0.0
    for c in range(len(classes.difficulty) if confused else 0):
        slot = slots[_slot(slot_of, c, named)]
        slot["difficulty"] += classes.difficulty[c] * classes.prior[c] / slot["prior"]
    for c in range(used * size):
        work.answers[c]["value"] = 1.0
    for c in range(used * used * size):
        work.lures[c]["value"] = 1.0


@step
def _slot(slot_of: Ints, choice: int, pool: int) -> Any:
    slot = slot_of[uint64(choice)]
    return uint64(slot if slot >= 0 else pool)


@step
def _take_cavity(
    task: Record, label: Record, worker: Record, habits: Floats, priors: Priors, cavity: Record
) -> None:
    prior_precision = 1 / priors.ability_variance
    shift = priors.ability_mean * prior_precision + worker["shift"]
    precision = worker["precision"] - label["precision"]
    if precision < LEAST_PRECISION:
        # Make up the shortfall at the present mean, or the mean would fly off.
        mean = shift / (prior_precision + max(worker["precision"], LEAST_PRECISION))
        shift, precision = shift + (LEAST_PRECISION - precision) * mean, LEAST_PRECISION
    variance = 1 / (prior_precision + precision)
    cavity["mean"], cavity["variance"] = variance * (shift - label["shift"]), variance
    cavity["room"] = precision - LEAST_PRECISION
    cavity["lure"], cavity["habit"] = priors.lure, 1 / task["choices"]
    if priors.lure_strength < HUGE:
        lured = max(worker["lured"] - label["lured"], 0.0)
        guesses = lured + max(worker["guessed"] - label["guessed"], 0.0)
        cavity["lure"] = (priors.lure_strength * priors.lure + lured) / (
            priors.lure_strength + guesses
        )
    if priors.habit_strength < HUGE and task["shared"]:
        p = uint64(label["worker"])
        same = max(habits[p, uint64(label["choice"])] - label["guessed"], 0.0)
        guesses = max(habits[p, -1] - label["guessed"], same)
        cavity["habit"] = (priors.habit_strength * cavity["habit"] + same) / (
            priors.habit_strength + guesses
        )


@step
def _record_label_chances(
    classes: Classes, work: Scratch, named: int, used: int, confused: bool
) -> None:
    """Store the probability that a worker who knows each answer gives each named class."""
    slots = work.slots
    for own in range(named):
        choice = uint64(slots[own]["choice"])
        for s in range(used):
            saying = work.sayings[uint64(own * used + s)]
            saying["says"], saying["known"] = s == own, 0.0
            if confused and s < named:
                saying["says"] = classes.confusion[uint64(slots[s]["choice"]), choice]
        if confused and used > named:
            pooled = 0.0
            for c in range(len(classes.prior)):
                pooled += (work.slot_of[c] < 0) * classes.prior[c] * classes.confusion[c, choice]
            work.sayings[uint64(own * used + named)]["says"] = pooled / slots[named]["prior"]


@step
def _record_knowing(work: Scratch, i: int, used: int, size: int, confused: bool) -> None:
    """Store the probability that label i's worker knows, for each answer at each node."""
    mean, variance = work.cavities[i]["mean"], work.cavities[i]["variance"]
    scale = tau = 0.0
    for j in range(size):
        node = work.nodes[j]
        if node["discrimination"] != tau:
            tau = node["discrimination"]
            scale = math.sqrt(tau / (1 + tau * variance))
        lead = mean - node["difficulty"]
        for s in range(used if confused else 1):
            x = (lead - work.slots[s]["difficulty"]) * scale
            chance, density = _normal(x)
            know = work.knowing[uint64(_knowing_at(i, s, used, size, confused) + j)]
            know["chance"], know["slope"], know["bend"] = chance, density * scale, x * scale


@step
def _knowing_at(i: int, s: int, used: int, size: int, confused: bool) -> int:
    """Return where a label's `knowing` starts. Without confusions, all answers share one row."""
    return (i * used + s if confused else i) * size


@step
def _multiply(work: Scratch, i: int, own: int, used: int, size: int, confused: bool) -> bool:
    """Multiply label i, whose slot is `own`, into the products.

    Return whether any product is now so extreme that they need `_move_to_logs`.
    """
    cavity = work.cavities[i]
    lure = cavity["lure"]
    plain = (1 - lure) * cavity["habit"]
    extreme = False
    for s in range(used):
        at = _knowing_at(i, s, used, size, confused)
        says = work.sayings[uint64(own * used + s)]["says"]
        for j in range(size):
            answer = work.answers[uint64(s * size + j)]
            lured = work.lures[uint64((own * used + s) * size + j)]
            chance = work.knowing[uint64(at + j)]["chance"]
            likelihood = chance * says + (1 - chance) * plain
            answer["value"] *= likelihood
            lured["value"] *= 1 + (1 - chance) * lure / likelihood
            extreme |= (lured["value"] > HUGE) | (answer["value"] < 1 / HUGE)
    return extreme


@step
def _move_to_logs(products: Records, count: int, first: bool) -> None:
    """Move running products into their logarithms, before they leave a float's range."""
    for c in range(count):
        product = products[c]
        if first:
            product["log"] = 0.0
        if product["value"] != 1.0:
            product["log"] += math.log(product["value"])
            product["value"] = 1.0


@step
def _restore_from_logs(work: Scratch, s: int, used: int, size: int) -> float:
    """Turn an answer's logarithms back into values, after subtracting the largest. Return that."""
    largest = -HUGE
    for z in range(used):
        for j in range(size):
            lured = work.lures[uint64((z * used + s) * size + j)]
            lured["log"] += work.answers[uint64(s * size + j)]["log"]
            largest = max(largest, lured["log"])
    for z in range(used):
        for j in range(size):
            lured = work.lures[uint64((z * used + s) * size + j)]
            lured["value"] = math.exp(max(lured["log"] - largest, -300.0))
    return largest


@step
def _weigh_answers(work: Scratch, used: int, size: int, folded: bool) -> None:
    """Weigh every answer with every lure at every node, to find each slot's probability."""
    slots, largest, total = work.slots, -HUGE, 0.0
    for s in range(used):
        slot = slots[s]
        slot["log_scale"], slot["mass"] = (
            _restore_from_logs(work, s, used, size) if folded else 0.0,
            0.0,
        )
        largest = max(largest, slot["log_scale"])
        for j in range(size):
            answer, mass = work.answers[uint64(s * size + j)], 0.0
            weight = slot["prior"] * work.nodes[j]["prior"] * answer["value"]
            for z in range(used):
                lured = work.lures[uint64((z * used + s) * size + j)]
                lured["weight"] = weight * slots[z]["prior"] * lured["value"]
                mass += lured["weight"]
            answer["weight"] = mass
            slot["mass"] += mass
    for s in range(used):
        slots[s]["scale"] = math.exp(slots[s]["log_scale"] - largest) if folded else 1.0
        total += slots[s]["scale"] * slots[s]["mass"]
    for s in range(used):
        slots[s]["scale"] /= total
        slots[s]["belief"] = slots[s]["scale"] * slots[s]["mass"]


@step
def _condition_on_gold(slots: Records, used: int, gold: int) -> None:
    """Rule out every slot but the gold's.

    The slots' beliefs stay as the crowd alone would have them, because they are needed to calibrate
    confidence and to expose wrong gold.
    """
    for s in range(used):
        slots[s]["scale"] = 1 / slots[s]["mass"] if s == gold else 0.0


@step
def _record_difficulty(task: Record, work: Scratch, used: int, size: int) -> float:
    """Store the task's posterior difficulty and discrimination.

    Return how far the grid has yet to settle, which is 0 unless it follows the posterior.
    """
    was, was_var = task["difficulty"], task["difficulty_var"]
    d = d2 = t = t2 = 0.0
    for j in range(size):
        node, share = work.nodes[j], 0.0
        for s in range(used):
            share += work.slots[s]["scale"] * work.answers[uint64(s * size + j)]["weight"]
        d += share * node["difficulty"]
        d2 += share * node["difficulty"] * node["difficulty"]
        t += share * node["discrimination"]
        t2 += share * node["discrimination"] * node["discrimination"]
    # The variances shrink gradually, because a grid that collapsed onto its best node could no
    # longer move.
    floor = 1 / 6 if task["count"] > ZOOM_ABOVE else 0.0
    task["difficulty_var"] = max(d2 - d * d, floor * task["difficulty_var"])
    task["discrimination_var"] = max(t2 - t * t, floor * task["discrimination_var"])
    task["difficulty"], task["discrimination"] = d, t
    if task["count"] <= ZOOM_ABOVE:
        return 0.0
    moved = abs(d - was) + abs(math.sqrt(task["difficulty_var"]) - math.sqrt(was_var))
    return float(task["count"] * (moved / 10) ** 2)


@step
def _record_answer(
    task: Record, slots: Records, named: int, slot_of: Ints, class_prior: Floats
) -> None:
    """Store the task's likeliest class. With a skewed prior, it may be one that nobody named."""
    best, pool = 0, slots[named]
    for s in range(1, named):
        lead = slots[s]["belief"] - slots[best]["belief"]
        if lead > 0 or (lead == 0 and slots[s]["choice"] < slots[best]["choice"]):
            best = s
    top, belief, doubt = slots[best]["choice"], slots[best]["belief"], pool["belief"]
    for s in range(named):
        doubt += slots[s]["belief"] if s != best else 0.0
    if task["shared"] and pool["belief"] > belief:
        for choice in range(task["choices"]):
            share = pool["belief"] * min(class_prior[choice] / pool["prior"], 1.0)
            if slot_of[choice] < 0 and share > belief:
                top, belief, doubt = choice, share, 1 - share
    task["top"], task["unnamed"] = top, pool["belief"]
    task["margin"] = min(math.log(belief / max(doubt, TINY)), MAX_MARGIN)


@step
def _message(
    work: Scratch, i: int, own: int, used: int, size: int, confused: bool
) -> tuple[float, float, float, float, float]:
    """Compute label i's message, as its precision, shift, guessed, lured and support.

    The ability's moments are matched through the first two derivatives of log Z in its mean.
    """
    cavity = work.cavities[i]
    lure = cavity["lure"]
    plain = (1 - lure) * cavity["habit"]
    first = second = guessed = lured = right = evidence = 0.0
    for s in range(used):
        slot, saying = work.slots[s], work.sayings[uint64(own * used + s)]
        at, scale, says = _knowing_at(i, s, used, size, confused), slot["scale"], saying["says"]
        known = cases = slopes = 0.0
        for j in range(size):
            know = work.knowing[uint64(at + j)]
            miss = 1 - know["chance"]
            likelihood = know["chance"] * says + miss * plain
            # Divide this label out of the weights. `as_lure` is the part where its choice is the
            # lure, and `weight` is the total.
            as_lure = work.lures[uint64((own * used + s) * size + j)]["weight"]
            others = max(work.answers[uint64(s * size + j)]["weight"] - as_lure, 0.0)
            as_lure *= scale / (likelihood + miss * lure)
            weight = others * scale / likelihood + as_lure
            slope = (weight * (says - plain) - as_lure * lure) * know["slope"]
            slopes += slope
            second -= slope * know["bend"]
            guessed += weight * miss
            lured += as_lure * miss
            known += weight * know["chance"]
            cases += weight
        first += slopes
        evidence += cases
        right += cases if s == own else 0.0
        saying["known"] += known
        slot["slope"] -= slopes
    curvature = first * first - second
    precision = max(curvature / max(1 - cavity["variance"] * curvature, 0.05), -cavity["room"])
    return (
        precision,
        first + precision * (cavity["mean"] + cavity["variance"] * first),
        guessed * plain,
        lured * lure,
        right / evidence,
    )


@step
def _tally(
    count: int, classes: Classes, work: Scratch, named: int, used: int, tally: Tally
) -> None:
    """Add to the tally the task whose messages were just computed."""
    for c in range(len(classes.prior)):
        s = _slot(work.slot_of, c, named)
        slot = work.slots[s]
        share = classes.prior[c] / slot["prior"]
        tally.slope[c] += share * slot["slope"]
        tally.labels[c] += share * slot["scale"] * slot["mass"] * count
        for own in range(named):
            choice, saying = uint64(work.slots[own]["choice"]), work.sayings[uint64(own * used) + s]
            tally.known[c, choice] += share * saying["known"] * classes.confusion[c, choice]


@step
def _damp(old: float, new: float, damping: float) -> tuple[Any, float]:
    """Return a damped value to store, and the amount by which it changes the worker's total.

    The change is taken after rounding to 32 bits, so the total never drifts from the stored values.
    """
    stored = np.float32(old + damping * (new - old))
    return stored, float(np.float64(stored) - np.float64(old))


@step
def _send_message(
    task: Record,
    label: Record,
    worker: Record,
    habits: Floats,
    message: tuple[float, float, float, float, float],
    habit: float,
    damping: float,
) -> None:
    """Replace the label's message, in the label and in its worker's totals."""
    precision, shift, guessed, lured, support = message
    # A lone label on a task without gold says nothing about whether its worker is useful.
    checked = task["count"] > 1 or task["gold"] >= 0
    merit = math.log(1 - USEFUL + USEFUL * support / habit) if checked else 0.0
    label["support"] = support
    label["merit"], moved = _damp(label["merit"], merit, 1.0)
    worker["merit"] += moved
    label["precision"], moved = _damp(label["precision"], precision, damping)
    worker["precision"] += moved
    label["shift"], moved = _damp(label["shift"], shift, damping)
    worker["shift"] += moved
    label["lured"], moved = _damp(label["lured"], lured, damping)
    worker["lured"] += moved
    label["guessed"], moved = _damp(label["guessed"], guessed, damping)
    worker["guessed"] += moved
    if task["shared"]:
        habits[uint64(label["worker"]), uint64(label["choice"])] += moved
        habits[uint64(label["worker"]), -1] += moved


@step
def _visit_task(
    task: Record,
    labels: Records,
    workers: Records,
    habits: Floats,
    classes: Classes,
    priors: Priors,
    damping: float,
    tally: Tally,
    work: Scratch,
    size: int,
    confused: bool,
) -> float:
    count, slots, slot_of = task["count"], work.slots, work.slot_of
    named = _assign_slots(task, labels, classes.prior, slot_of, slots)
    used = named + (named < task["choices"])
    _reset_scratch(task, classes, work, named, used, size, confused)
    _record_label_chances(classes, work, named, used, confused)

    # Several short loops in a row let the processor work on several labels at once.
    for i in range(count):
        label = labels[uint64(task["start"] + i)]
        _take_cavity(
            task, label, workers[uint64(label["worker"])], habits, priors, work.cavities[i]
        )
    for i in range(count):
        _record_knowing(work, i, used, size, confused)
    folded = False
    for i in range(count):
        label = labels[uint64(task["start"] + i)]
        extreme = _multiply(work, i, slot_of[uint64(label["choice"])], used, size, confused)
        if extreme or (folded and i == count - 1):
            _move_to_logs(work.answers, used * size, not folded)
            _move_to_logs(work.lures, used * used * size, not folded)
            folded = True

    _weigh_answers(work, used, size, folded)
    if task["gold"] >= 0:
        _condition_on_gold(slots, used, slot_of[task["gold"]])
    change = _record_difficulty(task, work, used, size)
    _record_answer(task, slots, named, slot_of, classes.prior)

    for i in range(count):
        label = labels[uint64(task["start"] + i)]
        own, worker = slot_of[uint64(label["choice"])], workers[uint64(label["worker"])]
        message = _message(work, i, own, used, size, confused)
        _send_message(task, label, worker, habits, message, work.cavities[i]["habit"], damping)
        change += (slots[uint64(own)]["belief"] - label["belief"]) ** 2
        label["belief"] = slots[uint64(own)]["belief"]
    if confused:
        _tally(count, classes, work, named, used, tally)

    for s in range(named):
        slot_of[uint64(slots[s]["choice"])] = -1
    return change


def visit(
    order: Ints,
    tasks: Records,
    labels: Records,
    workers: Records,
    habits: Floats,
    classes: Classes,
    fixed_grid: Floats,
    priors: Priors,
    damping: float,
    tally: Tally,
) -> float:
    """Update each task in turn as one clique, and return the sum of squared changes in beliefs."""
    most = int(tasks["count"][order].max(initial=0))
    widest = int(tasks["choices"][order].max(initial=0))
    rows = ZOOM_DISCRIMINATION_NODES if priors.discrimination_shape < HUGE else 1
    size = max(fixed_grid.shape[1], (most > ZOOM_ABOVE) * ZOOM_DIFFICULTY_NODES * rows)
    slots = min(most + 1, widest) + 1
    work = Scratch(
        np.empty(size, NODE),
        np.empty(slots, SLOT),
        np.full(widest, -1),
        np.empty(slots * size, PRODUCT),
        np.empty(slots * slots * size, PRODUCT),
        np.empty(most, CAVITY),
        np.empty(slots * slots, SAYING),
        np.empty(most * size * (slots if len(classes.difficulty) else 1), KNOWING),
    )
    return _visit(
        order, tasks, labels, workers, habits, classes, fixed_grid, priors, damping, tally, work
    )


@kernel
def _visit(
    order: Ints,
    tasks: Records,
    labels: Records,
    workers: Records,
    habits: Floats,
    classes: Classes,
    fixed_grid: Floats,
    priors: Priors,
    damping: float,
    tally: Tally,
    work: Scratch,
) -> float:
    common = (labels, workers, habits, classes, priors, damping, tally, work)
    change = 0.0
    for q in order:
        task = tasks[q]
        if not task["count"]:
            continue
        confused = task["shared"] == 1 and len(classes.difficulty) > 0
        size = _fill_grid(task, priors, fixed_grid, work.nodes)
        # Both calls do the same thing. The first is compiled for the usual task, with its loops
        # unrolled.
        if confused and size == CROWD_NODES:
            change += _visit_task(task, *common, CROWD_NODES, True)
        else:
            change += _visit_task(task, *common, size, confused)
    return change


def raw_posteriors(
    order: Ints, tasks: Records, labels: Records, class_prior: Floats, width: int
) -> Floats:
    """Return each task's posterior as a row padded with zeros, before gold is applied.

    The row of an unlabelled task is not normalised.
    """
    out = np.zeros((len(order), width))
    _fill_posteriors(order, tasks, labels, class_prior, out)
    return out


@kernel
def _fill_posteriors(
    order: Ints, tasks: Records, labels: Records, class_prior: Floats, out: Floats
) -> None:
    for row, q in enumerate(order):
        task = tasks[q]
        start, count = task["start"], task["count"]
        for c in range(task["choices"]):
            out[row, c] = class_prior[c] if task["shared"] else 1 / task["choices"]
        if count == 0:
            continue
        for i in range(start, start + count):
            out[row, labels[i]["choice"]] = 0.0
        left, rest = 1.0, 0.0
        for c in range(task["choices"]):
            rest += out[row, c]
        for i in range(start, start + count):
            if out[row, labels[i]["choice"]] == 0.0:
                out[row, labels[i]["choice"]] = -1.0
                left -= labels[i]["belief"]
        # Gold has a slot of its own in a visit, so its share is not in `unnamed`.
        gold = task["gold"]
        if gold >= 0 and out[row, gold] > 0:
            rest -= out[row, gold]
            out[row, gold] = max(left - task["unnamed"], TINY)
        for c in range(task["choices"]):
            if c != gold and out[row, c] > 0:
                out[row, c] = max(out[row, c] * task["unnamed"] / max(rest, TINY), TINY)
        for i in range(start, start + count):
            out[row, labels[i]["choice"]] = max(labels[i]["belief"], TINY)


def class_counts(tasks: Records, labels: Records, class_prior: Floats) -> tuple[Floats, Floats]:
    """Count the tasks in each shared class, once by vote share and once by posterior."""
    classes = len(class_prior)
    voted, believed, named_by = np.zeros(classes), np.zeros(classes), np.full(classes, -1)
    everywhere = _count_classes(tasks, labels, class_prior, voted, believed, named_by)
    return voted, believed + everywhere * class_prior


@kernel
def _count_classes(
    tasks: Records,
    labels: Records,
    class_prior: Floats,
    voted: Floats,
    believed: Floats,
    named_by: Ints,
) -> float:
    """Add to `voted` and `believed`, and return the mass that is left to spread by the prior."""
    everywhere = 0.0
    for q in range(len(tasks)):
        task = tasks[q]
        if task["count"] == 0 or not task["shared"]:
            continue
        block = labels[task["start"] : task["start"] + task["count"]]
        if task["gold"] >= 0:
            voted[task["gold"]] += 1
            believed[task["gold"]] += 1
            continue
        rest = 1.0
        for label in block:
            voted[label["choice"]] += 1 / len(block)
            if named_by[label["choice"]] != q:
                named_by[label["choice"]] = q
                believed[label["choice"]] += label["belief"]
                rest -= class_prior[label["choice"]]
        # The unnamed mass is spread over all classes at the end, so subtract the named classes'
        # part here.
        spread = task["unnamed"] / max(rest, 1e-12)
        everywhere += spread
        for label in block:
            if named_by[label["choice"]] == q:
                named_by[label["choice"]] = -1
                believed[label["choice"]] -= spread * class_prior[label["choice"]]
    return everywhere


def pair_gains(
    ability: Floats,
    ability_var: Floats,
    guess: Floats,
    posterior: Floats,
    choices: Ints,
    shared: Ints,
    difficulty: Floats,
    noise: Floats,
    fidelity: Floats,
) -> tuple[Floats, Floats]:
    """Return the expected information gains on the answer and on the ability, by worker and task.

    The responses under different answers differ in only one term, so each pair of a worker and a
    task costs K logarithms rather than K².
    """
    shape = len(ability), len(difficulty)
    gains = np.empty(shape), np.empty(shape)
    _fill_gains(
        ability, ability_var, guess, posterior, choices, shared, difficulty, noise, fidelity, *gains
    )
    return gains


@kernel
def _fill_gains(
    ability: Floats,
    ability_var: Floats,
    guess: Floats,
    posterior: Floats,
    choices: Ints,
    shared: Ints,
    difficulty: Floats,
    noise: Floats,
    fidelity: Floats,
    about_answer: Floats,
    about_ability: Floats,
) -> None:
    for p in range(len(ability)):
        variance = ability_var[p]
        for q in range(len(difficulty)):
            scale = 1 / math.sqrt(noise[q] + variance)
            x = (ability[p] - difficulty[q]) * scale
            know, density = _normal(x)
            know, density = know * fidelity[q], density * fidelity[q]
            answer_gain = ability_gain = 0.0
            for r in range(choices[q]):
                true = posterior[q, r]
                habit = guess[p, r] if shared[q] else 1 / choices[q]
                if_false = (1 - know) * habit
                if_true = know + if_false
                chance = know * true + if_false
                answer_gain += true * if_true * math.log(if_true / chance)
                answer_gain += (1 - true) * if_false * math.log(if_false / chance)
                first = density * scale * (true - habit) / chance
                narrowed = 1 - variance * first * (first + x * scale)
                ability_gain -= 0.5 * chance * math.log(max(narrowed, 0.05))
            about_answer[p, q], about_ability[p, q] = max(answer_gain, 0.0), max(ability_gain, 0.0)
