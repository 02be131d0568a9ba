"""Refuse to merge spellings when the labels suggest that letter case carries meaning."""

from collections import Counter, defaultdict

from ...kinds.spelling import folded, plain, spelling_groups
from ..errors import FormatError, listed, quoted
from ..records import Labels

# Typing slips don't reach this much agreement beyond chance, measured as Fleiss's kappa.
_MEANINGFUL_CASE = 0.3
CASE_WAYS = {"They are the same": {"case": "merge"}, "They are different": {"case": "keep"}}
_FEW_SLIPS = 0.1  # This is a share of all the labels.


def check_worker_case(labels: Labels, renames: dict[str, str]) -> None:
    """Refuse to merge two spellings of a worker that labelled the same task.

    They may be two different people.
    """
    spellings: dict[tuple[str, str], str] = {}
    merged = renames.keys() | renames.values()
    for task, worker in zip(labels.task, labels.worker, strict=True):
        if worker in merged:
            other = spellings.setdefault((task, renames.get(worker, worker)), worker)
            if plain(other) != plain(worker):
                raise _refusal("workers", [other, worker], f"both labelled {quoted(task)}")


def check_label_case(labels: Labels, counts: Counter[str]) -> None:
    """Refuse to merge labels that differ only in case, if they seem to be different choices.

    Typing slips are scattered over the tasks, whereas real choices such as `b` and `B` each gather
    on tasks of their own.
    """
    groups = [g for g in spelling_groups(counts, folded) if len(set(map(plain, g))) > 1]
    slips = sum(sum(sorted(counts[name] for name in group)[:-1]) for group in groups)
    if slips <= _FEW_SLIPS * counts.total():
        # On an answer sheet, a few people write their letters in the other case.
        groups = [group for group in groups if len(plain(group[0])) > 1]
    if not groups:
        return
    winners = _winners(labels)
    votes: list[dict[str, Counter[str]]] = [defaultdict(Counter) for _ in groups]
    votes_for = {name: tally for g, tally in zip(groups, votes, strict=True) for name in g}
    for task, label in zip(labels.task, labels.label, strict=True):
        if label in votes_for:
            votes_for[label][task][label] += 1
    for group, by_task in zip(groups, votes, strict=True):
        tallies = by_task.values()
        if len(winners.intersection(group)) < 2:
            continue
        agreeing = sum(n * (n - 1) for tally in tallies for n in tally.values())
        pairs = sum(tally.total() * (tally.total() - 1) for tally in tallies)
        total = sum(counts[name] for name in group)
        chance = sum((counts[name] / total) ** 2 for name in group)
        if agreeing / pairs - chance > _MEANINGFUL_CASE * (1 - chance):
            raise _refusal("labels", group, "workers agree on each for different tasks")


def _winners(labels: Labels) -> set[str]:
    """Return each label that was the commonest on some task, and was given there more than once."""
    pairs = Counter(zip(labels.task, labels.label, strict=True))
    most: Counter[str] = Counter()
    for (task, _), count in pairs.items():
        most[task] = max(most[task], count)
    return {label for (task, label), count in pairs.items() if count == most[task] > 1}


def _refusal(kind: str, names: list[str], evidence: str) -> FormatError:
    return FormatError(
        f"The {kind} {listed(names)} differ only in letter case, yet {evidence}.", CASE_WAYS
    )
