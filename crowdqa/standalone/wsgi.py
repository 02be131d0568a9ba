import os

from django.core.wsgi import get_wsgi_application

from inference.engine import warm_up

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqa.standalone.settings")

application = get_wsgi_application()
# Or the first worker to ask for a task would wait for the compiler.
warm_up()
