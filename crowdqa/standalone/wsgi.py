import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import resolve

from inference.engine.ep import warm_up

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqa.standalone.settings")

_django = get_wsgi_application()

from .chunked import with_content_length  # noqa: E402 (it needs Django to be set up)

application = with_content_length(_django)
# Load everything now, or the first worker to ask for a task would wait for imports and compilation.
resolve("/healthz")
warm_up()
# Everything loaded by now lives for ever. The garbage collector would stall requests by rescanning
# it.
gc.freeze()
