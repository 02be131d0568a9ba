"""Runs in the peers' own environment: merges boxes as masks, by crowd-kit's vote on each pixel.

Standard input has each task's boxes by worker. Each connected part of a merged mask is one box.
"""

import json
import sys
import warnings

import numpy as np
import pandas as pd
from crowdkit.aggregation import SegmentationMajorityVote
from scipy import ndimage

_CELLS = 400  # A mask has this many cells along the longer side of what was marked.


def merged(answers: dict[str, list[dict[str, float]]]) -> list[dict[str, float]]:
    corners = {
        worker: np.array([[b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]] for b in own])
        for worker, own in answers.items()
    }
    if not len(every := np.vstack([own.reshape(-1, 4) for own in corners.values()])):
        return []
    origin, extent = every[:, :2].min(axis=0), every[:, 2:].max(axis=0) - every[:, :2].min(axis=0)
    cell, rows = extent.max() / _CELLS, []
    for worker, own in corners.items():
        mask = np.zeros((extent / cell).round().astype(int) + 1, bool)
        for left, top, right, bottom in ((own.reshape(-1, 4) - [*origin, *origin]) / cell).round():
            mask[int(left) : int(right), int(top) : int(bottom)] = True
        rows.append({"task": 0, "worker": worker, "segmentation": mask})
    parts = ndimage.label(SegmentationMajorityVote().fit_predict(pd.DataFrame(rows))[0])[0]
    return [
        {
            "x": origin[0] + across.start * cell,
            "y": origin[1] + down.start * cell,
            "width": (across.stop - across.start) * cell,
            "height": (down.stop - down.start) * cell,
        }
        for across, down in ndimage.find_objects(parts)
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(list(map(merged, json.load(sys.stdin)))))
