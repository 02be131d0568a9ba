"""Give chunked request bodies a length.

Django reads a body by its stated length, and gunicorn states none for a chunked one.
"""

from collections.abc import Callable
from tempfile import SpooledTemporaryFile
from typing import Any

from ..api.limits import body_limit

_PIECE = 2**20


def with_content_length(application: Callable[..., Any]) -> Callable[..., Any]:
    def measured(environ: dict[str, Any], start_response: Any) -> Any:
        if environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" not in environ:
            return application(environ, start_response)
        # Reading stops just past the limit, and the site then refuses the body for its length.
        limit = body_limit(environ.get("CONTENT_TYPE", ""))
        with SpooledTemporaryFile(_PIECE) as body:
            while body.tell() <= limit and (piece := environ["wsgi.input"].read(_PIECE)):
                body.write(piece)
            environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
            body.seek(0)
            return application(environ, start_response)

    return measured
