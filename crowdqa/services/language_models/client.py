"""One call to an OpenAI-compatible server. It uses no database, so it can run in any thread."""

from base64 import b64encode
from http.client import HTTPException
from io import BytesIO
from typing import Any

import openai
from PIL import Image
from pydantic import SecretStr
from urllib3.exceptions import HTTPError

from ...formats import pictures
from ...formats.values import storable
from ...models import Call, LanguageModel
from ..errors import StorageError
from ..events import safe_http
from ..tasks import media, private_media
from . import transport
from .completions import Completion
from .features import Features
from .outcomes import Blame, Failure, Reply, Usage
from .prompts import Prompt
from .refusals import Refusal

_SIDE = 1024  # A picture is sent with at most this many pixels on each side.
_OLLAMA = "fp_ollama"  # All of Ollama's replies have this system fingerprint.
_PAST_THE_CONTEXT = (
    "The task and the reply don't fit in the server's context, so the model saw only a part of "
    "them. Raise Ollama's context length (OLLAMA_CONTEXT_LENGTH), then stop and start the model."
)


def ask(model: LanguageModel, key: SecretStr, prompt: Prompt) -> Reply | Failure:
    """Ask the model about one task.

    A request that is rejected costs nothing, so it is sent again without what was at fault.
    """
    try:
        picture = _picture_url(prompt)
    except StorageError as error:
        return Failure(Blame.SERVER, str(error))
    except (Image.DecompressionBombError, OSError, ValueError):
        return Failure(Blame.TASK, "Its picture is lost, or can't be read.")
    features, messages = Features(model, prompt), _messages(prompt.system, prompt.user, picture)
    with transport.client(model.endpoint, key, model.timeout_seconds) as client:
        outcome = _send(client, model, messages, features.options())
        while isinstance(outcome, Refusal) and features.adapt_to(outcome):
            outcome = _send(client, model, messages, features.options())
        if not isinstance(outcome, Completion):
            return _as_failure(outcome)
        reply = outcome.reply(prompt, features.unsupported)
        if outcome.system_fingerprint != _OLLAMA or not (usage := reply.usage):
            return reply
        if reply.state == Call.State.CUT_OFF and usage.output_tokens >= model.max_tokens:
            return reply  # The reply is of no use, whether or not the prompt was cut.
        room = min(max(usage.output_tokens, 1), model.max_tokens)
        messages = _messages(prompt.system, prompt.user + " a" * room, picture)
        probe = _send(client, model, messages, features.longest_reply(1))
        return _unless_truncated(reply, usage, room, probe)


def _unless_truncated(
    reply: Reply, usage: Usage, room: int, probe: Completion | Refusal | Failure
) -> Reply | Failure:
    """Return Ollama's reply only if the model saw the whole prompt while it wrote it.

    Ollama drops whatever passes its context without a word, and counts only the tokens that it
    kept. So the prompt is sent again as a probe, with one more word for each token of the reply.
    If all of it fits, the count grows by as much. Ollama still has the prompt in its cache, so
    the probe is quick.
    """
    if not isinstance(probe, Completion):
        failure = _as_failure(probe)
        if failure.blame is Blame.TASK:
            failure = failure._replace(problem=f"{_PAST_THE_CONTEXT} {failure.problem}")
        return failure if failure.maybe_billed else failure._replace(usage=usage)
    if (counted := probe.tokens()) is None:
        return Failure(Blame.UNKNOWN, "The server didn't say how much it had read.", True)
    if counted.input_tokens < usage.input_tokens + room:
        return Failure(Blame.TASK, _PAST_THE_CONTEXT, usage=usage.plus(counted))
    return reply._replace(usage=usage.plus(counted))


def _send(
    client: openai.OpenAI, model: LanguageModel, messages: list[Any], options: dict[str, Any]
) -> Completion | Refusal | Failure:
    try:
        create = client.chat.completions.with_raw_response.create
        body = create(model=model.model, messages=messages, **options).content
    except openai.APIStatusError as error:
        response = error.response
        return Refusal(response.status_code, response.text, float(response.headers["Retry-After"]))
    except (openai.APIError, HTTPError, HTTPException, OSError, ValueError) as error:
        return _broken(error.__cause__ if isinstance(error, openai.APIError) else error)
    try:
        return Completion.model_validate_json(body)
    except ValueError:
        start = storable(" ".join(body[:200].decode(errors="replace").split()))
        blame = Blame.SETTINGS if model.unsupported is None else Blame.UNKNOWN
        problem = f"The server's answer is no chat completion. It starts: {start}"
        return Failure(blame, problem, maybe_billed=True)


def _as_failure(outcome: Refusal | Failure) -> Failure:
    return outcome.failure() if isinstance(outcome, Refusal) else outcome


def _broken(error: BaseException | None) -> Failure:
    if isinstance(error, safe_http.RefusedError):
        return Failure(Blame.SETTINGS, str(error))
    if isinstance(error, safe_http.UnreachableError):
        return Failure(Blame.SERVER, f"The server can't be reached: {error}")
    # Other errors may quote what the server sent, with the key in it.
    cause = str(error) if isinstance(error, TimeoutError) else "The connection broke."
    return Failure(Blame.UNKNOWN, f"No reply came. {cause}", maybe_billed=True)


def _messages(system: str, user: str, picture_url: str) -> list[Any]:
    content: Any = user
    if picture_url:
        content = [
            {"type": "text", "text": user},
            {"type": "image_url", "image_url": {"url": picture_url}},
        ]
    return [{"role": "system", "content": system}, {"role": "user", "content": content}]


def _picture_url(prompt: Prompt) -> str:
    """Return the URL of any picture. One that is not public is sent itself, with no signature."""
    if private_media.is_private(prompt.image_url):
        return _data_url(private_media.read(prompt.image_url))
    return prompt.image_url or (prompt.image_file and _data_url(media.read(prompt.image_file)))


def _data_url(content: bytes) -> str:
    with Image.open(BytesIO(content)) as stored:
        picture = pictures.thumbnail(stored, (_SIDE, _SIDE))
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    flat.save(file := BytesIO(), "JPEG", quality=90)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
