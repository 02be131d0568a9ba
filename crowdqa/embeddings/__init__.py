"""Turn texts into vectors with a sentence encoder, on the processor. Nothing here uses Django.

`model_files` finds an encoder's files and reads its settings, and `encoder` runs it. The packages
of the extra `crowdqa[embeddings]` are imported only when an encoder is loaded.
"""

from .encoder import Encoded, Encoder, long_texts_note
from .model_files import DEFAULT_ENCODER, EncoderError, what_is_fetched
