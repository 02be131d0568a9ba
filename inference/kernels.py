"""Every compiled loop. They share one file because numba's cache misses edits in another.

All are serial: numba's thread pool kills Celery's forked children. Scratch space is flat arrays of
records indexed by unsigned integers, since address arithmetic otherwise costs more than the maths.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import uint64
from scipy.special import ndtr

from .arrays import Floats, Ints, Records
from .jit import kernel, step

Record: TypeAlias = Any

# Tasks with more labels than this pin their difficulty down, so the grid must follow it.
ZOOM_ABOVE = 40
ZOOM_DIFFICULTY_NODES = 17
ZOOM_DISCRIMINATION_NODES = 9
# `merit` weighs a pure guesser against a worker who knows this share of the answers.
USEFUL = 0.5
# A message can have negative precision, but a worker's messages together may not go below this.
LEAST_PRECISION = -0.1
MAX_MARGIN = 60.0
HUGE, TINY = 1e100, 1e-30

_REACH, _STEPS = 8.0, 256
_X = np.arange(-_REACH * _STEPS, _REACH * _STEPS + 2) / _STEPS
# Nobody knows for certain, or certainly doesn't, which keeps every ratio finite.
_CDF = 1e-6 + (1 - 2e-6) * ndtr(_X)
_PDF = np.exp(-(_X**2) / 2) / math.sqrt(2 * math.pi)


def _floats(*names: str) -> np.dtype[Any]:
    return np.dtype([(name, "f8") for name in names], align=True)


# A point of the grid over difficulty and discrimination. `base` is its prior weight times the
# likelihood of the labels if none is the answer or the lure.
NODE = _floats("difficulty", "discrimination", "base", "log_base", "mass")
# A class that a label or gold names. The last slot pools all the others, which share one
# likelihood, so a visit costs the same for any number of classes.
SLOT = np.dtype(
    [("choice", "i8"), ("prior", "f8"), ("belief", "f8"), ("answers", "f8"), ("lures", "f8")],
    align=True,
)
# A slot at a node, as the task's answer, its lure, or both: the likelihood ratio, the part of it
# that was folded into a logarithm, and then the posterior weight.
CELL = _floats(
    "answer",
    "lure",
    "both",
    "log_answer",
    "log_lure",
    "log_both",
    "as_answer",
    "as_lure",
    "as_both",
)
# A label's worker, by all other labels. `room` is the precision that its message may take away.
CAVITY = _floats("mean", "variance", "room", "lure", "habit")
# A label at a node: the chance of knowing, and what its derivatives in the ability need.
KNOWING = _floats("chance", "slope", "bend")


class Priors(NamedTuple):
    ability_mean: float
    ability_variance: float
    difficulty_sd: float
    discrimination_shape: float
    lure: float
    lure_strength: float
    habit_strength: float


@step
def _normal(x: float) -> tuple[float, float]:
    """Φ(x) and φ(x), interpolated: several times faster than erfc and exp."""
    position = (
        (min(x, _REACH) if x > -_REACH else -_REACH) + _REACH
    ) * _STEPS  # in range, even for NaN
    whole = np.int32(position)
    i, j, part = uint64(whole), uint64(whole + 1), position - whole
    return _CDF[i] + part * (_CDF[j] - _CDF[i]), _PDF[i] + part * (_PDF[j] - _PDF[i])


@step
def _zoomed(i: int, count: int, sd: float, reach: float) -> tuple[float, float]:
    """A node's offset and width: fine at the centre, and further out enough to see a rival mode."""
    if count == 1:
        return 0.0, 1.0
    angle = (2 * i / (count - 1) - 1) * math.asinh(min(reach / (2 * sd), 100.0))
    return 2 * sd * math.sinh(angle), math.cosh(angle)


@step
def _lay_grid(task: Record, priors: Priors, fixed: Floats, nodes: Records) -> int:
    """Lay the grid, around the present posterior if the task has many labels. Return its size."""
    if task["count"] <= ZOOM_ABOVE:
        for j in range(fixed.shape[1]):
            node = nodes[j]
            node["difficulty"], node["discrimination"] = fixed[0, j], fixed[1, j]
            node["base"], node["log_base"] = fixed[2, j], 0.0
        return int(fixed.shape[1])
    sd, shape = priors.difficulty_sd, priors.discrimination_shape
    rows = ZOOM_DISCRIMINATION_NODES if shape < HUGE else 1
    columns = ZOOM_DIFFICULTY_NODES if sd > 0 else 1
    log_sd = math.sqrt(task["discrimination_var"]) / task["discrimination"]
    for row in range(rows):
        offset, height = _zoomed(row, rows, log_sd, 4 / math.sqrt(shape))
        tau = task["discrimination"] * math.exp(offset)
        for column in range(columns):
            offset, width = _zoomed(column, columns, math.sqrt(task["difficulty_var"]), 5 * sd)
            d = task["difficulty"] + offset
            log_prior = -0.5 * (d / sd) ** 2 if columns > 1 else 0.0
            log_prior += shape * (math.log(tau) - tau + 1) if rows > 1 else 0.0
            node = nodes[row * columns + column]
            node["difficulty"], node["discrimination"] = d, tau
            node["base"], node["log_base"] = width * height * math.exp(max(log_prior, -200.0)), 0.0
    return rows * columns


@step
def _name_slots(
    task: Record, labels: Records, class_prior: Floats, slot_of: Ints, slots: Records
) -> int:
    """Give each class named by a label or by gold a slot, and return how many there are."""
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
def _hint_excess(task: Record, class_prior: Floats) -> float:
    """What the hint adds to its choice's prior weight as the answer."""
    prior = class_prior[task["hint"]] if task["shared"] else 1 / task["choices"]
    return float(prior * math.expm1(np.float64(task["hint_weight"])))


@step
def _start_from_hint(
    task: Record,
    class_prior: Floats,
    slot_of: Ints,
    slots: Records,
    named: int,
    cells: Records,
    size: int,
) -> None:
    """A hint bears on the answer, not the lure. If nobody named its choice, it lifts the pool."""
    s = slot_of[task["hint"]] if slot_of[task["hint"]] >= 0 else named
    ratio = 1 + _hint_excess(task, class_prior) / slots[s]["prior"]
    for c in range(s * size, (s + 1) * size):
        cells[c]["answer"] = cells[c]["both"] = ratio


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
def _multiply(
    cavity: Record, nodes: Records, size: int, cells: Records, row: int, knowing: Records, at: int
) -> bool:
    """Multiply one label into its slot's cells. Return whether they near a float's limits."""
    mean, variance, lure = cavity["mean"], cavity["variance"], cavity["lure"]
    per_plain = 1 / ((1 - lure) * cavity["habit"])
    lure_ratio = 1 + lure * per_plain
    scale = tau = 0.0
    extreme = False
    for j in range(size):
        node, cell, know = nodes[j], cells[uint64(row + j)], knowing[uint64(at + j)]
        if node["discrimination"] != tau:
            tau = node["discrimination"]
            scale = math.sqrt(tau / (1 + tau * variance))
        x = (mean - node["difficulty"]) * scale
        chance, density = _normal(x)
        know["chance"], know["slope"], know["bend"] = chance, density * scale, x * scale
        odds = chance / (1 - chance) * per_plain
        node["base"] *= 1 - chance
        cell["answer"] *= 1 + odds
        cell["lure"] *= lure_ratio
        cell["both"] *= lure_ratio + odds
        extreme |= (cell["both"] > HUGE) | (node["base"] < 1 / HUGE)
    return extreme


@step
def _fold(nodes: Records, size: int, cells: Records, used: int, first: bool) -> None:
    """Move the running products into their logarithms."""
    for j in range(size):
        nodes[j]["log_base"] += math.log(nodes[j]["base"])
        nodes[j]["base"] = 1.0
    for c in range(used * size):
        cell = cells[c]
        if first:
            cell["log_answer"] = cell["log_lure"] = cell["log_both"] = 0.0
        if cell["both"] != 1.0:
            cell["log_answer"] += math.log(cell["answer"])
            cell["log_lure"] += math.log(cell["lure"])
            cell["log_both"] += math.log(cell["both"])
            cell["answer"] = cell["lure"] = cell["both"] = 1.0


@step
def _leaders(cells: Records, size: int, used: int, j: int, only: int) -> tuple[int, float, float]:
    """At a node: the best answer, then the best log ratios of other slots as answer and as lure."""
    lead = max(only, 0)
    for s in range(used if only < 0 else 0):
        if cells[s * size + j]["log_answer"] > cells[lead * size + j]["log_answer"]:
            lead = s
    answer = lure = -HUGE
    for s in range(used):
        if s != lead:
            lure = max(lure, cells[s * size + j]["log_lure"])
            if only < 0:
                answer = max(answer, cells[s * size + j]["log_answer"])
    return lead, answer, lure


@step
def _factors_from_logs(nodes: Records, size: int, cells: Records, used: int, only: int) -> None:
    """As `_factors`, from logarithms, such that the best hypothesis scores about 1.

    The best answer is often the best lure too, and that product, which is no hypothesis, can be
    beyond a float's range of all that are. So the leading slot is scaled apart from the others.
    """
    best = -HUGE
    for j in range(size):
        lead, answer, lure = _leaders(cells, size, used, j, only)
        leader = cells[lead * size + j]
        score = max(leader["log_answer"] + lure, answer + leader["log_lure"])
        for s in range(used):
            if only < 0 or s == only:
                score = max(score, cells[s * size + j]["log_both"])
        best = max(best, nodes[j]["log_base"] + score)
    for j in range(size):
        lead, answer, lure = _leaders(cells, size, used, j, only)
        offset = nodes[j]["log_base"] - best
        half = math.exp(max((answer + lure + offset) / 2, -150.0))
        for s in range(used):
            cell, allowed = cells[s * size + j], only < 0 or s == only
            cell["as_both"] = math.exp(cell["log_both"] + offset) if allowed else 0.0
            if s == lead:
                cell["as_answer"] = math.exp(cell["log_answer"] + lure + offset) / half
                cell["as_lure"] = math.exp(cell["log_lure"] + answer + offset) / half
            else:
                cell["as_answer"] = half * math.exp(cell["log_answer"] - answer) if allowed else 0.0
                cell["as_lure"] = half * math.exp(cell["log_lure"] - lure)


@step
def _factors(nodes: Records, size: int, cells: Records, used: int, only: int) -> None:
    """Answer y with lure z scores y's `as_answer` times z's `as_lure`, or `as_both` if y = z.

    If `only` is a slot, no other can be the answer.
    """
    for s in range(used):
        for j in range(size):
            cell = cells[uint64(s * size + j)]
            base = nodes[j]["base"] if only < 0 or s == only else 0.0
            cell["as_answer"], cell["as_both"] = base * cell["answer"], base * cell["both"]
            cell["as_lure"] = cell["lure"]


@step
def _weigh(nodes: Records, size: int, cells: Records, slots: Records, used: int) -> float:
    """Turn the factors into posterior weights, and return their total.

    Sums over "every other slot" run from both ends, since total minus own would cancel.
    """
    total = 0.0
    for j in range(size):
        answers = lures = 0.0
        for s in range(used):
            slot, cell = slots[s], cells[uint64(s * size + j)]
            slot["answers"], slot["lures"] = answers, lures
            answers += slot["prior"] * cell["as_answer"]
            lures += slot["prior"] * cell["as_lure"]
        answers = lures = mass = 0.0
        for back in range(used):
            s = used - 1 - back
            slot, cell = slots[uint64(s)], cells[uint64(s * size + j)]
            answer, lure = slot["prior"] * cell["as_answer"], slot["prior"] * cell["as_lure"]
            cell["as_answer"] = answer * (slot["lures"] + lures)
            cell["as_lure"] = lure * (slot["answers"] + answers)
            cell["as_both"] *= slot["prior"] * slot["prior"]
            mass += cell["as_answer"] + cell["as_both"]
            answers += answer
            lures += lure
        nodes[j]["mass"] = mass
        total += mass
    return total


@step
def _record_beliefs(size: int, cells: Records, slots: Records, used: int, total: float) -> None:
    for s in range(used):
        weight = 0.0
        for j in range(size):
            cell = cells[uint64(s * size + j)]
            weight += cell["as_answer"] + cell["as_both"]
        slots[s]["belief"] = weight / total


@step
def _settle(
    task: Record,
    nodes: Records,
    size: int,
    cells: Records,
    slots: Records,
    used: int,
    slot_of: Ints,
    folded: bool,
) -> float:
    """Weigh every hypothesis, and return the total.

    Gold gets a second pass: what the crowd would have said without it is what calibrates
    confidence and exposes wrong gold.
    """
    total = 0.0
    for with_gold in range(1 + (task["gold"] >= 0)):
        only = slot_of[task["gold"]] if with_gold else -1
        if folded:
            _factors_from_logs(nodes, size, cells, used, only)
        else:
            _factors(nodes, size, cells, used, only)
        total = _weigh(nodes, size, cells, slots, used)
        if not with_gold:
            _record_beliefs(size, cells, slots, used, total)
    return total


@step
def _record_difficulty(task: Record, nodes: Records, size: int, total: float) -> float:
    """Returns how far a grid that follows the posterior has yet to settle."""
    was, was_var = task["difficulty"], task["difficulty_var"]
    d = d2 = t = t2 = 0.0
    for j in range(size):
        node = nodes[j]
        share = node["mass"] / total
        d += share * node["difficulty"]
        d2 += share * node["difficulty"] * node["difficulty"]
        t += share * node["discrimination"]
        t2 += share * node["discrimination"] * node["discrimination"]
    # A grid that shrank at once onto its best node could no longer move.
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
    """Find the likeliest class, which a skewed prior or a hint can make one that nobody named."""
    best, pool = 0, slots[named]
    for s in range(1, named):
        lead = slots[s]["belief"] - slots[best]["belief"]
        if lead > 0 or (lead == 0 and slots[s]["choice"] < slots[best]["choice"]):
            best = s
    top, belief, doubt = slots[best]["choice"], slots[best]["belief"], pool["belief"]
    for s in range(named):
        doubt += slots[s]["belief"] if s != best else 0.0
    hint = task["hint"]
    if (task["shared"] or hint >= 0) and pool["belief"] > belief:
        excess = _hint_excess(task, class_prior) if hint >= 0 and slot_of[hint] < 0 else 0.0
        for choice in range(task["choices"]):
            prior = class_prior[choice] if task["shared"] else 1 / task["choices"]
            prior += excess if choice == hint else 0.0
            share = pool["belief"] * min(prior / (pool["prior"] + excess), 1.0)
            if slot_of[choice] < 0 and share > belief:
                top, belief, doubt = choice, share, 1 - share
    task["top"], task["unnamed"] = top, pool["belief"]
    task["margin"] = min(math.log(belief / max(doubt, TINY)), MAX_MARGIN)


@step
def _message(
    cavity: Record,
    nodes: Records,
    size: int,
    cells: Records,
    row: int,
    knowing: Records,
    at: int,
    total: float,
) -> tuple[float, float, float, float, float]:
    """A label's precision, shift, guessed, lured and support.

    The ability's moments are matched through the first two derivatives of log Z in its mean.
    """
    lure = cavity["lure"]
    plain = (1 - lure) * cavity["habit"]
    drawn = plain + lure
    per_plain, per_drawn = 1 / plain, 1 / drawn
    first = second = guessed = lured = right = evidence = 0.0
    for j in range(size):
        cell, know = cells[uint64(row + j)], knowing[uint64(at + j)]
        miss = 1 - know["chance"]
        per_miss = 1 / miss
        # The weight of each case, with this label divided out.
        neither = max(nodes[j]["mass"] - cell["as_answer"] - cell["as_lure"] - cell["as_both"], 0.0)
        both = cell["as_both"] / (know["chance"] + miss * drawn)
        answer = cell["as_answer"] / (know["chance"] + miss * plain)
        just_lure = cell["as_lure"] * per_miss * per_drawn
        cases = neither * per_miss * per_plain + answer + just_lure + both
        slope = (answer + both - cases * plain - (just_lure + both) * lure) * know["slope"]
        first += slope
        second -= slope * know["bend"]
        guessed += cases * miss
        lured += (just_lure + both) * miss
        right += answer + both
        evidence += cases
    per_total = 1 / total
    first *= per_total
    curvature = first * first - second * per_total
    precision = max(curvature / max(1 - cavity["variance"] * curvature, 0.05), -cavity["room"])
    return (
        precision,
        first + precision * (cavity["mean"] + cavity["variance"] * first),
        guessed * plain * per_total,
        lured * lure * per_total,
        right / evidence,
    )


@step
def _damp(old: float, new: float, damping: float) -> tuple[Any, float]:
    """What to store, and by how much that moves the worker's total, which so never drifts."""
    stored = np.float32(old + damping * (new - old))
    return stored, float(np.float64(stored) - np.float64(old))


@kernel
def visit(
    order: Ints,
    tasks: Records,
    labels: Records,
    workers: Records,
    habits: Floats,
    class_prior: Floats,
    fixed_grid: Floats,
    priors: Priors,
    damping: float,
) -> float:
    """Update each task in turn as one clique, and return the sum of squared changes in beliefs."""
    most = widest = 0
    for q in order:
        most, widest = max(most, tasks[q]["count"]), max(widest, tasks[q]["choices"])
    size = max(
        fixed_grid.shape[1], (most > ZOOM_ABOVE) * ZOOM_DIFFICULTY_NODES * ZOOM_DISCRIMINATION_NODES
    )
    nodes, slots = np.empty(size, NODE), np.empty(min(most + 1, widest) + 1, SLOT)
    cells, slot_of = np.empty(len(slots) * size, CELL), np.full(widest, -1)
    cavities, knowing = np.empty(most, CAVITY), np.empty(most * size, KNOWING)
    change = 0.0

    for q in order:
        task = tasks[q]
        count, has_gold = task["count"], task["gold"] >= 0
        if count == 0:
            continue
        size = _lay_grid(task, priors, fixed_grid, nodes)
        named = _name_slots(task, labels, class_prior, slot_of, slots)
        used = named + (named < task["choices"])
        for c in range(used * size):
            cells[c]["answer"] = cells[c]["lure"] = cells[c]["both"] = 1.0
        if task["hint"] >= 0:
            _start_from_hint(task, class_prior, slot_of, slots, named, cells, size)

        folded = False
        for i in range(count):
            label = labels[uint64(task["start"] + i)]
            _take_cavity(task, label, workers[uint64(label["worker"])], habits, priors, cavities[i])
            row = slot_of[uint64(label["choice"])] * size
            extreme = _multiply(cavities[i], nodes, size, cells, row, knowing, i * size)
            if extreme or (folded and i == count - 1):
                _fold(nodes, size, cells, used, not folded)
                folded = True

        total = _settle(task, nodes, size, cells, slots, used, slot_of, folded)
        change += _record_difficulty(task, nodes, size, total)
        _record_answer(task, slots, named, slot_of, class_prior)

        for i in range(count):
            label = labels[uint64(task["start"] + i)]
            p, choice = uint64(label["worker"]), uint64(label["choice"])
            worker, s = workers[p], slot_of[choice]
            precision, shift, guessed, lured, support = _message(
                cavities[i], nodes, size, cells, s * size, knowing, i * size, total
            )
            # A lone label says nothing about its worker's use.
            checked = count > 1 or has_gold
            merit = (
                math.log(1 - USEFUL + USEFUL * support / cavities[i]["habit"]) if checked else 0.0
            )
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
                habits[p, choice] += moved
                habits[p, -1] += moved
            belief = slots[uint64(s)]["belief"]
            change += (belief - label["belief"]) ** 2
            label["belief"], label["support"] = belief, support

        for s in range(named):
            slot_of[uint64(slots[s]["choice"])] = -1
    return change


@kernel
def raw_posteriors(
    order: Ints, tasks: Records, labels: Records, class_prior: Floats, width: int
) -> Floats:
    """One row a task, gold aside, padded with zeros. An unlabelled task's is not normalised."""
    out = np.zeros((len(order), width))
    for row, q in enumerate(order):
        task = tasks[q]
        start, count = task["start"], task["count"]
        for c in range(task["choices"]):
            out[row, c] = class_prior[c] if task["shared"] else 1 / task["choices"]
            out[row, c] += _hint_excess(task, class_prior) if c == task["hint"] else 0.0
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
    return out


@kernel
def class_counts(tasks: Records, labels: Records, class_prior: Floats) -> tuple[Floats, Floats]:
    """Tasks in each shared class, counted by vote share and by posterior."""
    classes = len(class_prior)
    voted, believed, named_by = np.zeros(classes), np.zeros(classes), np.full(classes, -1)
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
        # Spread the unnamed mass over all classes at the end, and take the named ones' part back.
        hint = task["hint"]
        excess = _hint_excess(task, class_prior) if hint >= 0 and named_by[hint] != q else 0.0
        spread = task["unnamed"] / max(rest + excess, 1e-12)
        believed[hint] += spread * excess
        everywhere += spread
        for label in block:
            if named_by[label["choice"]] == q:
                named_by[label["choice"]] = -1
                believed[label["choice"]] -= spread * class_prior[label["choice"]]
    return voted, believed + everywhere * class_prior


@kernel
def remember(task: Ints, worker: Ints, recent: Ints) -> None:
    """Fill each worker's ring of recent tasks."""
    seen = np.zeros(len(recent), np.int64)
    for i in range(len(task)):
        recent[worker[i], seen[worker[i]] % recent.shape[1]] = task[i]
        seen[worker[i]] += 1


@kernel
def pair_gains(
    ability: Floats,
    ability_var: Floats,
    guess: Floats,
    posterior: Floats,
    choices: Ints,
    shared: Ints,
    difficulty: Floats,
    noise: Floats,
) -> tuple[Floats, Floats]:
    """For each worker and task, the expected fall in entropy of the answer and of the ability.

    Responses given different answers differ in one term, so a pair costs K logarithms, not K².
    """
    about_answer = np.empty((len(ability), len(difficulty)))
    about_ability = np.empty_like(about_answer)
    for p in range(len(ability)):
        variance = ability_var[p]
        for q in range(len(difficulty)):
            scale = 1 / math.sqrt(noise[q] + variance)
            x = (ability[p] - difficulty[q]) * scale
            know, density = _normal(x)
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
    return about_answer, about_ability
