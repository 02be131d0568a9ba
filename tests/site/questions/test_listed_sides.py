"""A leaderboard does not depend on the order in which imported pairs list their items."""

from itertools import combinations
from random import Random

from tests.site.helpers import run_jobs
from tests.site.questions.forms import give
from tests.site.questions.test_pairs import PAIR, pair


def test_imported_pairs_rank_alike_whichever_item_they_list_first(api, make):
    rng, pairs = Random(0), list(combinations("abcde", 2))
    first_wins = {(n, who): rng.random() < 0.8 for n in range(len(pairs)) for who in range(4)}
    boards = []
    for slug, turned in (("p", set()), ("q", set(range(0, len(pairs), 2)))):
        project = make(PAIR, size=0, slug=slug)
        tasks = [pair(n, *(two[::-1] if n in turned else two)) for n, two in enumerate(pairs)]
        api.post(f"/projects/{slug}/tasks", tasks)
        rows = [
            (n, who, {"better": "left" if won != (n in turned) else "right"})
            for (n, who), won in first_wins.items()
        ]
        give(api, rows, slug)
        run_jobs(project)
        board = api.get(f"/projects/{slug}/leaderboard").json()
        boards.append({row["item"]: round(row["score"], 3) for row in board})
    assert len(boards[0]) == 5
    assert boards[0] == boards[1]
