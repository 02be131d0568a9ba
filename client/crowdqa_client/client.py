"""The entry point, which stands for a site and a token."""

from typing import Any, Self

from . import records
from .connection import Connection
from .project import Project


class Client:
    """A crowdqa site, as one token sees it.

    `url` is the site's address, such as `http://127.0.0.1:8000`. A request may take `timeout`
    seconds, and is tried again up to `retries` times where that is safe. Long work shows a progress
    bar unless `progress` is False.
    """

    def __init__(
        self, url: str, token: str, *, timeout: float = 300, retries: int = 5, progress: bool = True
    ) -> None:
        self.connection = Connection(
            url, token, timeout=timeout, retries=retries, shows_progress=progress
        )

    def create_project(self, slug: str, **settings: Any) -> Project:
        """Create a project. Give it `choices` or `questions`, and any other settings."""
        body = {"slug": slug, **records.settings(settings)}
        self.connection.send("POST", "/projects", repeatable=False, json=body)
        return Project(self.connection, slug)

    def project(self, slug: str) -> Project:
        """Open a project that exists."""
        project = Project(self.connection, slug)
        project.settings()
        return project

    def projects(self) -> list[Project]:
        """Return all the projects that the token can open."""
        return [Project(self.connection, one["slug"]) for one in self.connection.pages("/projects")]

    def close(self) -> None:
        self.connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
