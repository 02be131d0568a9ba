"""Reading users' own vectors, as NumPy, pandas and Arrow save them."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from crowdqa.formats import FormatError
from crowdqa.formats.vectors import read_vectors

KEYS, VECTORS = ["7", "8", "9"], np.arange(12, dtype=np.float32).reshape(3, 4) / 4


def saved(write, *args, **kwargs):
    write(file := BytesIO(), *args, **kwargs)
    file.seek(0)
    return file


def parquet(**columns):
    return saved(pd.DataFrame(columns).to_parquet)


@pytest.mark.parametrize(
    "file",
    [
        saved(np.savez, task=KEYS, vector=VECTORS),
        saved(np.savez_compressed, ids=[7, 8, 9], embeddings=VECTORS.astype(np.float16)),
        parquet(task=KEYS, vector=list(VECTORS)),
        parquet(id=[7, 8, 9], text=list("abc"), input_ids=[[1]] * 3, emb=VECTORS.tolist()),
        saved(pd.DataFrame(VECTORS, index=KEYS, columns=list("abcd")).to_parquet),
    ],
)
def test_vectors_are_matched_by_their_tasks(file):
    assert (read_vectors(file).of(["9", "7"]) == VECTORS[[2, 0]]).all()


def test_a_file_that_names_no_tasks_must_have_a_row_for_each():
    read = read_vectors(saved(np.save, VECTORS))
    assert (read.of(KEYS) == VECTORS).all()
    with pytest.raises(FormatError, match=r"3 vectors and names no tasks.*each of the 2 tasks"):
        read.of(KEYS[:2])


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (BytesIO(b"task,vector\n"), "must be in a Parquet file"),
        (BytesIO(saved(np.save, VECTORS).read()[:-9]), "cut short"),
        (BytesIO(parquet(task=KEYS, vector=list(VECTORS)).read()[:-9]), "cut short"),
        (saved(np.savez, task=np.array(KEYS, object), vector=VECTORS), "Python objects"),
        (saved(np.save, VECTORS[0]), "a row for each task"),
        (saved(np.savez, task=KEYS[:2], vector=VECTORS), "2 tasks but 3 vectors"),
        (saved(np.savez, task=["7", "7", "9"], vector=VECTORS), "more than one vector: '7'"),
        (saved(np.savez, task=["7", "8", "x"], vector=VECTORS), "no vector for the tasks '9'"),
        (parquet(task=KEYS, vector=[[1.0], [np.nan], [2.0]]), "of the task '8' has a number"),
        (parquet(task=KEYS, vector=[[1.0], None, [2.0]]), "row 2 has 0"),
        (parquet(task=KEYS, a=list(VECTORS), b=list(VECTORS)), "could each be the vectors"),
        (parquet(ticket=KEYS, vector=list(VECTORS)), "which of 'ticket' names the tasks"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(file, message):
    with pytest.raises(FormatError, match=message):
        read_vectors(file).of(KEYS)
