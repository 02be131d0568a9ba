"""A default project gets the better form of a multi-select or a rating, in fits and updates."""

import numpy as np

from benchmarks import kinds_simulated
from tests.site.questions.forms import consensus, give

OPTIONS = list("abcde")


def test_a_few_able_workers_prevail_and_go_on_prevailing(api, make):
    project = make([{"name": "q", "kind": "multi", "choices": OPTIONS}], size=40)
    truth, said = kinds_simulated.picks(0, tasks=40, labels=24, workers=24)
    rows = [(task, who, {"q": [OPTIONS[o] for o in picked]}) for task, who, picked in said]
    give(api, rows[:-24])
    consensus(api, project)
    give(api, rows[-24:])
    found = consensus(api, project)
    picked = [np.isin(OPTIONS, found[str(task)]["answers"]["q"]["label"]) for task in range(40)]
    assert np.mean(picked == truth) > 0.95
    assert (picked[-1] == truth[-1]).all()


def test_opinions_get_a_score_near_their_mean_and_a_single_rating_stands(api, make):
    project = make([{"name": "q", "kind": "rating"}], size=61)
    rng = np.random.default_rng(0)
    ratings = np.rint(rng.normal(rng.uniform(1.5, 3, (60, 1)), 0.8, (60, 8))).clip(1, 5).astype(int)
    give(api, [(task, who, {"q": str(r)}) for (task, who), r in np.ndenumerate(ratings)])
    consensus(api, project)
    give(api, [(60, 0, {"q": "5"})])
    found = {int(task): row["answers"]["q"] for task, row in consensus(api, project).items()}
    scores = [found[task]["score"] for task in range(60)]
    assert np.corrcoef(scores, ratings.mean(axis=1))[0, 1] > 0.98
    assert found[60]["label"] == "5"
