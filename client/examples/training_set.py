"""From a DataFrame of tickets to a training set whose accuracy has been measured.

    python client/examples/training_set.py http://127.0.0.1:8000 "$(crowdqa token admin)"

The tickets are made up, and the model, the workers and the reviewer are simulated, so that this
runs by itself. With real people, send each of them `project.invite(name)`, and wait in
`project.watch()`.
"""

import random
import sys

import pandas as pd

from crowdqa_client import Client, Project

PHRASES = {
    "Billing": ["I was charged twice", "the invoice is wrong", "my refund has not come"],
    "Delivery": ["the parcel is late", "it went to the wrong door", "the box was crushed"],
    "Account": ["I can't sign in", "my password was reset", "please close my account"],
}
TOPICS = list(PHRASES)
rng = random.Random(0)


def made_up_tickets(count: int) -> pd.DataFrame:
    topics = rng.choices(TOPICS, k=count)
    return pd.DataFrame(
        {
            "id": [f"ticket-{number}" for number in range(count)],
            "text": [f"Hello, {rng.choice(PHRASES[topic])}." for topic in topics],
            "shop": rng.choices(["Leeds", "Porto"], k=count),
            "opened": pd.date_range("2026-01-01", periods=count, freq="h"),
            "truth": topics,
        }
    )


def guess(truth: str, accuracy: float) -> str:
    return truth if rng.random() < accuracy else rng.choice([t for t in TOPICS if t != truth])


def simulate_people(project: Project, truth: dict[str, str]) -> None:
    workers = [project.worker(f"Simulated {number}") for number in range(1, 8)]
    # They go on until nobody is given a task, even when the results have caught up.
    while sum(worker.label(lambda task: guess(truth[task["id"]], 0.9)) for worker in workers):
        project.wait()


def main(url: str, token: str, slug: str = "tickets") -> pd.DataFrame:
    tickets = made_up_tickets(120)
    truth = dict(zip(tickets["id"], tickets.pop("truth"), strict=True))

    # `shop` and `opened` become the tasks' own columns, and come back with the results.
    project = Client(url, token).create_project(slug, choices=TOPICS)
    project.add_tasks(tickets)

    predictions = pd.DataFrame({"task": tickets["id"], "confidence": 0.8})
    predictions["label"] = [guess(truth[task], 0.8) for task in predictions["task"]]
    project.add_predictions(predictions, model="Simulated classifier")

    simulate_people(project, truth)

    # An expert answers random tasks, without seeing their results.
    checks = project.checks(size=30)
    for task in checks:
        checks.answer(task, truth[task["id"]])
    project.wait()
    measured = project.accuracy()
    print(f"People gave {project.progress()['labels']} labels for {len(tickets)} tickets.")
    print(f"By {measured['checks']} checks, the accuracy is between", end=" ")
    print(f"{measured['low']:.0%} and {measured['high']:.0%}.")

    training_set = project.results(min_confidence=0.8).to_pandas()
    print(training_set[["task", "text", "label", "confidence", "shop", "opened"]])
    return training_set


if __name__ == "__main__":
    main(*sys.argv[1:])
