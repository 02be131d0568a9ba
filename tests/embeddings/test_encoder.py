"""The sentence encoder, with the real default model, which is downloaded once."""

import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from crowdqa.embeddings import DEFAULT_ENCODER, Encoder, EncoderError, long_texts_note, model_files

TEXTS = [
    "My card has not arrived.",
    "I am still waiting for my card.",
    "The match ended in a draw.",
]


@pytest.fixture(scope="module")
def encoder():
    return Encoder()


def folder_with(path, settings):
    """Make a folder of the default model's weights, with these files of settings."""
    files = model_files.locate(DEFAULT_ENCODER)
    (path / "1_Pooling").mkdir(parents=True)
    (path / "model.onnx").symlink_to(files.weights)
    (path / "tokenizer.json").symlink_to(files.tokenizer)
    for name, content in settings.items():
        (path / name).write_text(json.dumps(content))
    return str(path)


def test_texts_that_mean_the_same_are_close_whatever_they_are_encoded_with(encoder):
    done = []
    vectors, cut = encoder.encode([*TEXTS, ""], done.append)
    assert vectors.shape == (4, 384)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]
    assert (encoder.encode(TEXTS[1:2]).vectors == vectors[1]).all()
    assert (done, cut.any()) == ([1, 2, 3, 4], False)


def test_a_long_text_is_cut_at_the_original_models_limit_and_counted(encoder):
    vectors, cut = encoder.encode(["card " * 254, "card " * 254 + "football " * 100_000])
    assert cut.tolist() == [False, True]
    assert (vectors[0] == vectors[1]).all()
    assert long_texts_note(1, 2, encoder.max_tokens).startswith(
        "1 of 2 texts is longer than the 256 tokens (about 190 English words)"
    )


def test_a_folders_own_pooling_and_prefix_are_used(encoder, tmp_path):
    plain = encoder.encode(TEXTS[:1]).vectors
    first_token = {"1_Pooling/config.json": {"pooling_mode_cls_token": True}}
    pooled = Encoder(folder_with(tmp_path / "cls", first_token)).encode(TEXTS[:1]).vectors
    assert 0.2 < pooled[0] @ plain[0] < 0.95
    prompts = {"config_sentence_transformers.json": {"prompts": {"Classification": "topic: "}}}
    prefixed = Encoder(folder_with(tmp_path / "prompt", prompts)).encode(TEXTS[:1]).vectors
    assert (prefixed == encoder.encode([f"topic: {TEXTS[0]}"]).vectors).all()
    assert model_files.locate(folder_with(tmp_path / "e5-small", {})).prefix == "query: "


def test_what_is_no_encoder_is_refused_with_the_cause(tmp_path, monkeypatch):
    with pytest.raises(EncoderError, match="is not a folder"):
        Encoder(str(tmp_path / "absent"))
    with pytest.raises(EncoderError, match="exported to ONNX"):
        Encoder(str(tmp_path))
    (tmp_path / "model.onnx").write_text("cut short")
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(EncoderError, match="can't be run"):
        Encoder(str(tmp_path))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EncoderError, match=r"crowdqa\[embeddings\]"):
        Encoder()


def test_without_a_network_a_fetched_encoder_works_and_another_says_why_not(encoder):
    script = (
        "from crowdqa.embeddings import Encoder; print(Encoder().dimensions); Encoder('never/seen')"
    )
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        run = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | hub, capture_output=True, text=True
        )
    assert run.stdout == "384\n"
    assert "EncoderError: The encoder never/seen could not be fetched" in run.stderr
