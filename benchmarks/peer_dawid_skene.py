"""Runs in the peers' own environment: prints Dawid-Skene's results for each list of labels."""

import json
import sys
import warnings

import pandas as pd
from crowdkit.aggregation import DawidSkene


def results(labels: list[list[str]]) -> dict[str, str]:
    table = pd.DataFrame(labels, columns=["task", "worker", "label"])
    return dict(DawidSkene().fit_predict(table))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([results(labels) for labels in json.load(sys.stdin)]))
