from threading import Thread
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction
from django.urls import reverse

from ....services.errors import ConflictError, InvalidError
from ....services.people import recruiting
from ... import serving
from ...demo.names import Names
from ...demo.people import People
from ...demo.topics import Topics


class Command(BaseCommand):
    help = "Serve two demo projects with simulated workers. Only CROWDQA_DATA_DIR keeps them."

    def add_arguments(self, parser: CommandParser) -> None:
        serving.add_address(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        server, url = serving.prepare(host, port)
        with transaction.atomic():
            login, names, topics = serving.first_login(), Names(), Topics()
            invitation = recruiting.invite(project=names.project)
        print(
            f"Watch:  {url}{reverse('admin:crowdqa_project_overview', args=[topics.project.pk])}\n"
            f"Login:  {login}\n"
            f"Label:  {url}{reverse('crowdqa:join', args=[invitation.code])}\n"
            f"API:    {url}/api/v1/docs\n\n"
            "The data is made up. The model, the workers and the reviewers are simulated, and take "
            "about a minute. Ctrl-C stops the demo.",
            flush=True,
        )
        Thread(target=_simulate, args=[topics, names], daemon=True).start()
        serving.run(server)


def _simulate(*demos: Topics | Names) -> None:
    for demo in demos:
        print(f"\n{demo.project.name}", flush=True)
        try:
            for sentence in demo.simulate(People(demo.project, demo.truth)):
                print(f"  {sentence}", flush=True)
        except (ObjectDoesNotExist, ConflictError, InvalidError):
            print("  The project was changed or deleted, so the simulation left it.", flush=True)
    print("\nThe simulation is over, and the site is still running.", flush=True)
