"""Runs in the peers' own environment: prints the seconds that one peer takes to fit one file."""

import sys
import time
import warnings

import pandas as pd


def main(method: str, path: str) -> None:
    warnings.simplefilter("ignore")
    labels = pd.read_csv(path, dtype=str, keep_default_na=False)
    if method == "Potato":
        from potato.psychometrics.irt import IRTModel

        fit, given = IRTModel().fit, list(labels.itertuples(index=False, name=None))
    else:
        from crowdkit import aggregation

        fit, given = getattr(aggregation, method)().fit_predict, labels
    start = time.process_time()
    fit(given)
    print(time.process_time() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
