"""Find a sentence encoder's files, in a folder or on Hugging Face, and read its settings.

The settings are those of Sentence Transformers: how the tokens' vectors are pooled, how many tokens
are read, and what is written before each text.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

# This is all-MiniLM-L6-v2 with 8-bit weights, under the Apache 2.0 licence.
DEFAULT_ENCODER, _DEFAULT_SIZE = "Xenova/all-MiniLM-L6-v2", "24 MB"
MISSING_EXTRA = 'A sentence encoder needs more packages: pip install "crowdqa[embeddings]"'

_PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")
# Weights of 8 bits come first, because they are a quarter of the size and faster on a processor.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean",  # The two are the same once normalised.
    "pooling_mode_max_tokens": "max",
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_weightedmean_tokens": "weightedmean",
}
# Attention's time and memory grow with the square of a text's length, so no more is read.
_MOST_TOKENS = 512
_WAIT_SECONDS = 20

# This returns the path of one of a model's files, or None if the model has no such file.
_Finder = Callable[[str], Path | None]


class EncoderError(ValueError):
    """An encoder can't be loaded or run. The message says why, and what to do."""


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    pooling: str
    max_tokens: int
    prefix: str


def is_installed() -> bool:
    """Return whether the packages of the extra are there, without importing them."""
    return all(find_spec(name) for name in _PACKAGES)


def is_folder(name: str) -> bool:
    """Return whether an encoder's name is meant as a folder, and not as a name on Hugging Face."""
    return Path(name).is_dir() or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)


def what_is_fetched(name: str) -> str:
    """Say what using this encoder would download. With an empty name, there is no encoder."""
    if not name:
        return "This site has no sentence encoder, so nothing is downloaded."
    if not is_installed():
        return f"Nothing is downloaded, and the learner only counts words. {MISSING_EXTRA}"
    if is_folder(name):
        return "The site's sentence encoder is in a folder on its server, so nothing is downloaded."
    size = f" ({_DEFAULT_SIZE}, for English)" if name == DEFAULT_ENCODER else ""
    return (
        f"The first project to use the learner has the site fetch the sentence encoder {name}"
        f"{size} from Hugging Face. It runs on the site's server, which no text leaves."
    )


def locate(name: str) -> ModelFiles:
    """Return an encoder's files and settings, and download any that the cache lacks."""
    if not is_installed():
        raise EncoderError(MISSING_EXTRA)
    local, folder = is_folder(name), Path(name).expanduser()
    if local and not folder.is_dir():
        raise EncoderError(
            f"The encoder {name!r} is not a folder, and not a name on Hugging Face such as "
            f"{DEFAULT_ENCODER}."
        )
    find: _Finder = partial(_in_folder, folder) if local else partial(_on_hub, name)
    weights = next((file for file in _WEIGHTS if find(file)), None)
    if weights is None or (tokenizer := find("tokenizer.json")) is None:
        raise EncoderError(
            f"The encoder {name} needs the files onnx/model.onnx and tokenizer.json, and lacks "
            f"one. Choose a copy that was exported to ONNX, such as {DEFAULT_ENCODER}."
        )
    find(f"{weights}_data")  # A large model keeps its weights in a second file.
    # A copy in ONNX often leaves out the settings, but names the model that it was made from.
    original = None if local or find("modules.json") else _base_model(find)
    settings = partial(_on_hub, original) if original else find
    lengths = (
        _json(settings, "sentence_bert_config.json").get("max_seq_length"),
        _json(find, "tokenizer_config.json").get("model_max_length"),
        _json(find, "config.json").get("max_position_embeddings"),
        _MOST_TOKENS,
    )
    return ModelFiles(
        weights=find(weights) or Path(weights),
        tokenizer=tokenizer,
        pooling=_pooling(_json(settings, "1_Pooling/config.json")),
        max_tokens=int(min(filter(None, lengths))),
        prefix=_prefix(_json(settings, "config_sentence_transformers.json"), Path(name).name),
    )


def _in_folder(folder: Path, file: str) -> Path | None:
    return folder / file if (folder / file).is_file() else None


def _on_hub(repository: str, file: str) -> Path | None:
    """Return a file from Hugging Face's cache, and download it if it is not there yet."""
    import httpx2
    from huggingface_hub import errors, hf_hub_download

    try:
        revision, files = _listing(repository)
        if file not in files:
            return None
        return Path(hf_hub_download(repository, file, revision=revision))
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise EncoderError(
            f"Hugging Face has no public model named {repository}. Check the name, or set HF_TOKEN "
            "if the model is private."
        ) from error
    except (httpx2.HTTPError, OSError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise EncoderError(
            f"The encoder {repository} could not be fetched from Hugging Face: {cause}. Check the "
            "name and the network, or download it elsewhere and give its folder instead."
        ) from error


def _listing(repository: str) -> tuple[str, list[str]]:
    """Return a model's revision and the names of its files, as they were when it was first used.

    An encoder that has been fetched therefore needs no network, and never changes under a project.
    """
    from huggingface_hub import cached_assets_path, model_info

    saved = cached_assets_path("crowdqa", repository) / "listing.json"
    if not saved.exists():
        info = model_info(repository, timeout=_WAIT_SECONDS)
        draft = saved.with_name(uuid4().hex)
        draft.write_text(json.dumps([info.sha, [file.rfilename for file in info.siblings or ()]]))
        draft.replace(saved)
    revision, files = json.loads(saved.read_text())
    return revision, files


def _base_model(find: _Finder) -> str | None:
    from huggingface_hub import metadata_load

    card = find("README.md")
    named = ((card and metadata_load(card)) or {}).get("base_model")
    return named[0] if isinstance(named, list) and named else named or None


def _json(find: _Finder, file: str) -> dict[str, Any]:
    if (path := find(file)) is None:
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise EncoderError(f"The encoder's file {path} is not a JSON object.") from error


def _pooling(config: dict[str, Any]) -> str:
    flagged = (mode for flag, mode in _POOLINGS.items() if config.get(flag))
    return str(config.get("pooling_mode") or next(flagged, "mean"))


def _prefix(config: dict[str, Any], name: str) -> str:
    """Return the words that the model expects before a text that is to be classified."""
    prompts = {key.lower(): text for key, text in (config.get("prompts") or {}).items()}
    for purpose in ("classification", (config.get("default_prompt_name") or "").lower()):
        if purpose in prompts:
            return str(prompts[purpose])
    # The E5 models state their prefix only in the prose of their model cards.
    return "query: " if "e5" in name.lower().split("-") else ""
