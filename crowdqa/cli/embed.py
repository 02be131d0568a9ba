"""`crowdqa embed` writes texts' vectors to a file, so that they are computed only once."""

from argparse import ArgumentParser
from io import BytesIO
from pathlib import Path

import numpy as np

from ..embeddings import DEFAULT_ENCODER
from ..formats import Options
from . import files, learner
from .common import add_reading_options, write_chunks


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa embed", description="Write the vectors of some texts, for use with --vectors."
    )
    parser.add_argument("texts", type=Path, help="task,text rows; - for standard input")
    parser.add_argument(
        "--encoder",
        default=DEFAULT_ENCODER,
        metavar="NAME_OR_FOLDER",
        help=f"a sentence encoder (default {DEFAULT_ENCODER})",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="write here, as .npz"
    )
    add_reading_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.output.suffix.lower() != ".npz":
        parser.error("the vectors are written as NumPy's .npz, so the output's name must end so")
    with files.plain_errors("embed"):
        tasks, content = files.load_texts(given.texts, Options.among(vars(given))), BytesIO()
        vectors = learner.encoded(given.encoder, [task.text for task in tasks])
        np.savez(content, task=[task.key for task in tasks], vector=vectors)
        write_chunks(given.output, [content.getvalue()])
