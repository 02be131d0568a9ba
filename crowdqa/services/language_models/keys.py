"""Encrypting a language model's API key, so that a copy of the database doesn't reveal it."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables
from pydantic import SecretStr

from ...models import LanguageModel
from ..errors import InvalidError

_LONGEST = 4000


@sensitive_variables()
def seal(key: SecretStr, endpoint: str) -> str:
    """Encrypt a key so that it can be decrypted only for this endpoint.

    An empty key, for a server that needs none, stays empty.
    """
    text = key.get_secret_value().strip()
    if len(text) > _LONGEST or not (text.isascii() and text.isprintable()):
        raise InvalidError("key", f"A key is one line of up to {_LONGEST:,} ASCII characters.")
    return _cipher(endpoint).encrypt(text.encode()).decode() if text else ""


@sensitive_variables()
def unseal(model: LanguageModel) -> SecretStr | None:
    """Decrypt a model's key, or return None if that fails, as after a change of SECRET_KEY."""
    try:
        sealed = model.sealed_key
        return SecretStr(sealed and _cipher(model.endpoint).decrypt(sealed).decode())
    except InvalidToken:
        return None


@sensitive_variables()
def _cipher(endpoint: str) -> MultiFernet:
    digests = (
        salted_hmac("crowdqa.language_models", endpoint, secret, algorithm="sha256").digest()
        for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    )
    return MultiFernet(Fernet(urlsafe_b64encode(digest)) for digest in digests)
