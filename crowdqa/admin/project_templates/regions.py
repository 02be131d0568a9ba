"""Templates for marking spans in texts and boxes on pictures. The people and firms are made up."""

from ...formats import TaskRecord
from . import pictures
from .scenes import THINGS
from .template import ProjectTemplate, Samples

_NEWS = (
    "Mira Okonjo, who founded Brightwell Labs in Lisbon, will speak in Oslo on Friday.",
    "Harbour & Finch has opened a second office in Nairobi, led by Tomás Ferreira.",
    "The storm closed the port of Rotterdam for two days.",
    "Yuki Tanabe's first novel was turned down by Larkspur Press, and then by six others.",
    "Sales rose a little in the spring, and then stayed flat for the rest of the year.",
    "After ten years in Toronto, Amal Haddad is leaving Northgate Bank to join Quillon Energy.",
    "Just landed in São Paulo ✈️ Dinner with Zoë and the team from Copperleaf Games!",
    "The Oakmere Cycling Club will ride from Lyon to Geneva, says its captain, Piet de Wit.",
)


def _news() -> Samples:
    return Samples([TaskRecord(f"sample-{n}", text) for n, text in enumerate(_NEWS, 1)])


SPANS = ProjectTemplate(
    "spans",
    "Mark spans in text",
    "Highlight names, terms or passages, each with a label.",
    [
        {
            "name": "entities",
            "kind": "spans",
            "prompt": "Mark every name.",
            "choices": ["Person", "Organisation", "Place"],
        }
    ],
    _news,
    "A spreadsheet, CSV, JSON Lines or Parquet file with a column of texts.",
    sketch="spans",
)
BOXES = ProjectTemplate(
    "boxes",
    "Draw boxes on images",
    "Put a labelled box around each object.",
    [
        {
            "name": "objects",
            "kind": "boxes",
            "prompt": "Draw a tight box around each of these things.",
            "choices": list(THINGS),
        }
    ],
    pictures.several_things,
    pictures.PICTURES,
    sketch="boxes",
)
