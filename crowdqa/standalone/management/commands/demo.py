from threading import Thread
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.urls import reverse

from ....services.people import recruiting
from ... import demo, serving


class Command(BaseCommand):
    help = "Serve a demo project with a simulated model and crowd. Only CROWDQA_DATA_DIR keeps it."

    def add_arguments(self, parser: CommandParser) -> None:
        serving.add_address(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        server, url = serving.prepare(host, port)
        login, project = serving.first_login(), demo.create_project()
        demo.simulate_model(project)
        invitation = recruiting.invite(project=project)
        print(
            f"Label:  {url}{reverse('crowdqa:join', args=[invitation.code])}\n"
            f"Watch:  {url}{reverse('admin:crowdqa_project_overview', args=[project.pk])}\n"
            f"Login:  {login}\n"
            f"API:    {url}/api/v1/docs\n"
            "A simulated model has labelled first. A simulated crowd is checking it, and will "
            "leave work for you. Ctrl-C stops the demo.",
            flush=True,
        )
        Thread(target=demo.simulate_people, args=[project.pk], daemon=True).start()
        serving.run(server)
