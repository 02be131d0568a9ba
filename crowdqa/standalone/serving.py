"""Start the built-in server, for `crowdqa serve` and `crowdqa demo`."""

import signal
import sys
from argparse import ArgumentParser
from secrets import token_urlsafe
from typing import Any

from django.contrib.auth import get_user_model
from django.core.management import CommandError, call_command
from django.db import connection

from ..services.background import wakeups
from . import http_server
from .turns import OneAtATime


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=8000, help="0 takes any free one (default 8000)"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default 127.0.0.1)"
    )


def prepare(host: str, port: int) -> tuple[Any, str]:
    """Migrate the database and bind the port. Return the server and its URL."""
    call_command("migrate", interactive=False, verbosity=0)
    print("Starting. The first time takes longer, since code is compiled.", flush=True)
    from .wsgi import application

    served = OneAtATime(application) if connection.vendor == "sqlite" else application
    try:
        server = http_server.bind(served, host, port)
    except (OSError, ValueError, OverflowError) as error:
        raise CommandError(
            f"Can't listen on {host}:{port} ({error}). Choose another with --port."
        ) from None
    bound = getattr(server, "effective_port", port)
    return server, f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{bound}"


def first_login() -> str:
    """Create the user `admin` on a first run, and return a message that says how to log in."""
    users = get_user_model().objects
    if users.filter(username="admin").exists() or users.filter(is_superuser=True).exists():
        return "as before (`crowdqa changepassword admin` sets a new password)"
    password = token_urlsafe(12)
    users.create_superuser("admin", password=password)
    return f"user admin, password {password} (shown only this once)"


def run(server: Any) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # sqlite3 releases the GIL at each row. Getting it back from a busy thread takes 5 ms by
    # default, so a short transaction would keep the database locked for seconds.
    sys.setswitchinterval(0.0002)
    wakeups.start()
    server.run()
