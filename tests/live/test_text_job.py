from itertools import product

import numpy as np

from crowdqa_client import Client

THINGS = [
    "kettle",
    "lamp",
    "chair",
    "phone",
    "printer",
    "jacket",
    "blender",
    "camera",
    "sofa",
    "watch",
]
VERDICTS = [
    ["broke in a day", "is awful", "was a waste of money", "never worked", "is useless", "failed"],
    ["is wonderful", "works perfectly", "was a great buy", "is superb", "delights me", "is lovely"],
]


def test_the_learner_encodes_the_texts_and_trains_by_itself(site, slug):
    made = list(product(THINGS, range(6), (0, 1)))
    truth = [good for *_, good in made]
    site.post("/projects", {"slug": slug, "choices": ["0", "1"], "text_model": "classifier"})
    texts = [f"The {thing} {VERDICTS[good][number]}." for thing, number, good in made]
    site.post(f"/projects/{slug}/tasks", [{"id": n, "text": text} for n, text in enumerate(texts)])
    labels = [
        {"task": n, "worker": f"simulated {w}", "label": truth[n]} for n in range(96) for w in "ab"
    ]
    site.post(f"/projects/{slug}/labels", labels)
    with Client(site.url, site.token) as client:
        client.project(slug).wait()
    said = [row["text_label"] == str(y) for row, y in zip(site.table(slug), truth, strict=True)]
    assert np.mean(said[96:]) > 0.8
    state = site.api.get(f"/projects/{slug}/learner").json()["vectors"]
    assert (state["source"], state["done"]) == ("encoder", len(texts))
