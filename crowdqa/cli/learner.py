"""Give the learner its texts or vectors from files, and report what it learned."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inference.arrays import Records
from inference.fitting import QuestionModel
from inference.kinds.scales import TEXT_MODEL
from inference.learner import storage
from inference.learner.inputs import Inputs
from inference.learner.project import Learned, learn
from inference.learner.quality import Quality
from inference.sources.predictions import HeldPredictions

from ..embeddings import DEFAULT_ENCODER, Encoder, long_texts_note
from ..formats.errors import prefixed_errors
from ..formats.vectors import VectorFile, read_vectors
from ..formats.write.tables import rounded
from ..kinds import KINDS
from . import files
from .common import progress_bar, write_chunks
from .second_file import advice_for, options_for, spelling_for


def add_vector_options(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--encoder",
        metavar="NAME_OR_FOLDER",
        help=f"a sentence encoder that makes vectors of the texts, such as {DEFAULT_ENCODER}",
    )
    either.add_argument(
        "--vectors", type=Path, metavar="FILE", help="your own vectors: Parquet, .npy or .npz"
    )


def add_options(parser: ArgumentParser) -> None:
    """Add the options of a command that learns from labels. It must have --texts too."""
    add_vector_options(parser)
    about = "keep the trained model as .npz, for `crowdqa classify`"
    parser.add_argument("--save", type=Path, metavar="FILE", help=about)


def is_wanted(given: Namespace) -> bool:
    return bool(given.vectors or (given.texts and not KINDS[given.kind].reads_text))


def check_options(parser: ArgumentParser, given: Namespace) -> None:
    if given.encoder and not given.texts:
        parser.error("--encoder needs --texts")
    if (given.encoder or given.vectors) and KINDS[given.kind].reads_text:
        parser.error(f"--kind {given.kind} has no learner, so it takes no --encoder or --vectors")
    if given.save and not is_wanted(given):
        parser.error("--save needs --texts or --vectors to learn from")
    if is_wanted(given) and given.quiz:
        parser.error("the learner needs classes that the tasks share, so it can't take --quiz")


def encoded(encoder: str, texts: Sequence[str]) -> Records:
    """Return the texts' vectors. A blank text gets zeros, which the learner passes over."""
    model = Encoder(encoder)
    with progress_bar() as bar:
        step = bar.add_task("Encoding", total=len(texts))
        vectors, cut = model.encode(texts, lambda done: bar.update(step, completed=done))
    if message := long_texts_note(int(cut.sum()), len(texts), model.max_tokens):
        files.note(message)
    vectors[[not text.strip() for text in texts]] = 0
    return vectors


def own_vectors(path: Path) -> VectorFile:
    with prefixed_errors(f"{path.name}: "):
        return read_vectors(path)


def vectors_of(path: Path, keys: Sequence[str]) -> Records:
    """Return these tasks' vectors from a file, which has them in this order if it names none."""
    found = own_vectors(path)
    with prefixed_errors(f"{path.name}: "):
        return found.of(list(keys))


@dataclass
class Material:
    """What --texts and --vectors hold."""

    given: Namespace
    texts: dict[str, str]
    vectors: VectorFile | None

    @classmethod
    def load(cls, given: Namespace, labelled: Collection[str]) -> "Material":
        """Read the files. Vectors that name no tasks follow the texts, or else the labels."""
        texts, vectors = {}, None
        if path := given.texts:
            with advice_for("texts", path):
                tasks = files.load_texts(path, options_for("texts", given), spelling_for("texts"))
            texts = {task.key: task.text for task in tasks}
        if given.vectors:
            path, found = given.vectors, own_vectors(given.vectors)
            with prefixed_errors(f"{path.name}: "):
                vectors = VectorFile(found.keys(list(texts or labelled)), found.vectors)
        material = cls(given, texts, vectors)
        known, noun = set(material.keys), "vector" if vectors else "text"
        if (missing := sum(key not in known for key in labelled)) == len(labelled):
            raise ValueError(
                f"{path.name} has no {noun} for any labelled task. Are the ids the same?"
            )
        if missing:
            files.note(f"{path.name}: {missing:,} of the labelled tasks have no {noun}.")
        return material

    @property
    def keys(self) -> list[str]:
        """The tasks that the learner can read."""
        if self.vectors:
            return self.vectors.tasks or []
        return [key for key, text in self.texts.items() if text]

    def inputs(self, keys: Sequence[str]) -> Inputs:
        if self.vectors:
            rows = {key: row for row, key in enumerate(self.keys)}
            at = np.array([rows.get(key, -1) for key in keys])
            return Inputs(vectors=self.vectors.vectors[at] * (at >= 0)[:, None])
        texts = [self.texts.get(key, "") for key in keys]
        encoder = self.given.encoder
        return Inputs(vectors=encoded(encoder, texts)) if encoder else Inputs(texts)

    def teach(self, model: QuestionModel, keys: Sequence[str], held: HeldPredictions) -> None:
        """Train on a fitted model's results, and add the learner's predictions to `held`.

        A task's id is its place in `keys`. Gold judges the results, so it is not learned from.
        """
        gold = [key for key, task in model.tasks.items() if task.gold is not None]
        learned = learn(model, range(len(keys)), self.inputs(keys), checks=gold, is_last=True)
        held.replace(TEXT_MODEL, learned.predictions)
        tell(learned)
        save(learned, self.given)


def save(learned: Learned | None, given: Namespace) -> None:
    if not given.save:
        return
    if not (learned and learned.saved):
        why = learned.refusal if learned else "Too few labels were bought."
        raise ValueError(f"There is no model to save. {why}")
    write_chunks(given.save, [storage.dumps(learned.saved._replace(encoder=given.encoder or ""))])


def load(path: Path) -> storage.Saved:
    try:
        return storage.loads(path.read_bytes())
    except storage.NotAModelError:
        raise ValueError(f"{path.name} is not a model that crowdqa saved.") from None


def inputs_for(
    saved: storage.Saved, given: Namespace, keys: Sequence[str], texts: Sequence[str]
) -> Inputs:
    """Return these tasks as a saved model reads them."""
    if not saved.model.scorer.reads_vectors:
        if given.encoder or given.vectors:
            raise ValueError(
                "The model learned from n-grams, so it takes no --encoder or --vectors."
            )
        return Inputs(texts)
    if given.vectors:
        return Inputs(texts, vectors_of(given.vectors, keys))
    if not (encoder := given.encoder or saved.encoder):
        raise ValueError(
            "The model learned from your own vectors. Give these tasks' in --vectors, or name the "
            "encoder that made them with --encoder."
        )
    return Inputs(texts, encoded(encoder, texts))


def tell(learned: Learned) -> None:
    if not (quality := learned.quality):
        files.note(f"The learner was not used. {learned.refusal}")
    elif not quality.worth:
        files.note("The learner did no better than chance, and was left out.")
    else:
        files.note(
            f"The learner trained on {quality.texts:,} tasks. On those that it had not seen, it "
            f"agreed with people {rivalry(quality)}"
        )
        if learned.on_checks:
            agreed, checks = learned.on_checks
            files.note(f"It gave the same answer as {agreed:,} of the {checks:,} checks.")


def rivalry(quality: Quality) -> str:
    """Return the end of a sentence that says how each method did, and which was used."""
    each = " and ".join(f"{share:.1%} by {name}" for name, share in quality.tried.items())
    used = f" It uses {quality.method}, whose probabilities fitted better."
    return f"on {each}.{used if len(quality.tried) > 1 else ''}"


def described(learned: Learned | None) -> dict[str, Any] | None:
    """Return what the last training found, as JSON values."""
    if not (learned and (quality := learned.quality)):
        return None
    tried = {name: rounded(share) for name, share in quality.tried.items()}
    agreed, checks = learned.on_checks or (0, 0)
    return {
        "method": quality.method,
        "tried": tried,
        "trained_on": quality.texts,
        "on_checks": rounded(agreed / checks) if checks else None,
    }
