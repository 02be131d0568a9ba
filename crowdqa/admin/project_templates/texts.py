"""Templates for labelling texts. Their samples are made-up reviews of a shop."""

from ...formats import PredictionRecord, TaskRecord
from .learner import LEARNER
from .template import ProjectTemplate, Samples

TONES = ["Positive", "Neutral", "Negative"]
# Each review has the tone that it was written to have.
REVIEWS = {
    "The kettle came a day early, and it boils in under two minutes.": "Positive",
    "Three emails to support, and still no word about my refund.": "Negative",
    "I ordered the blue one in the medium size.": "Neutral",
    "Half the price of the big brands, and just as sturdy.": "Positive",
    "The box was crushed and the lamp inside was in pieces.": "Negative",
    "Oh good, another charger that lasts a whole week.": "Negative",
    "It does what the label says. Delivery took four days.": "Neutral",
    "The help desk stayed on the line until the printer worked. Thank you!": "Positive",
    "The strap frayed within a month. At this price I expected better.": "Negative",
    "Is this model also sold with a longer cable?": "Neutral",
    "I was ready to hate it, but I now use it every morning.": "Positive",
    "The courier left it in the rain, and support blamed me.": "Negative",
}
# The made-up model gives these answers to the reviews of these numbers, and is right on the rest.
_MISTAKES = {6: "Positive", 7: "Positive", 11: "Negative"}
_TEXTS = "A spreadsheet, CSV, JSON Lines or Parquet file with a column of texts."


def reviews() -> Samples:
    return Samples([TaskRecord(f"sample-{n}", text) for n, text in enumerate(REVIEWS, 1)])


def _predicted_reviews() -> Samples:
    said = (
        PredictionRecord(
            f"sample-{n}", "sample-model", _MISTAKES.get(n, tone), 0.6 if n in _MISTAKES else 0.9
        )
        for n, tone in enumerate(REVIEWS.values(), 1)
    )
    return reviews()._replace(predictions=tuple(said))


CLASSIFY = ProjectTemplate(
    "classify",
    "Classify text",
    "Give each text one category, such as its tone or intent.",
    [{"name": "label", "prompt": "Which fits this text best?", "choices": TONES}],
    reviews,
    _TEXTS,
    sketch="classify",
    extras=(LEARNER,),
)
TAG = ProjectTemplate(
    "tag",
    "Tag text",
    "Tick every topic that a text covers.",
    [
        {
            "name": "topics",
            "kind": "multi",
            "prompt": "Which topics does it cover?",
            "choices": ["Price", "Quality", "Delivery", "Support"],
        }
    ],
    reviews,
    _TEXTS,
    sketch="tag",
    extras=(LEARNER,),
)
CHECK_MODEL = ProjectTemplate(
    "check-model",
    "Check a model's labels",
    "Measure how often your model is right, and mend its mistakes.",
    CLASSIFY.questions,
    _predicted_reviews,
    "A table with the columns “id”, “text”, “prediction”, and perhaps “confidence”.",
    sketch="check",
    expects="predictions",
    choices_from_file=True,
    in_builder=False,
)
