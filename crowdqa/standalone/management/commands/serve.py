from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from ... import serving


class Command(BaseCommand):
    help = "Migrate the database, then serve the site."

    def add_arguments(self, parser: CommandParser) -> None:
        serving.add_address(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        server, url = serving.prepare(host, port)
        print(
            f"Admin:  {url}/admin/\nLogin:  {serving.first_login()}\nAPI:    {url}/api/v1/docs",
            flush=True,
        )
        serving.run(server)
