"""The stock admin's address for a list of tasks, which leads to the data browser."""

from django.http import QueryDict
from django.utils.http import urlencode

from ...models import Project
from ..pages import frame


def target(project: Project, query: QueryDict) -> str:
    """Return the browser's address for a query of the stock list.

    A task's own page returns here with the browser's query in `list`. Whatever is not known is
    passed on, so that the browser can refuse it.
    """
    question = {str(one.id): one for one in project.form}.get(query.get("question", ""))
    about = f".{question.name}" if question else ""
    names = {"q": "search", "answer": f"result{about}", "said": f"said{about}"}
    dropped = (frame.PROJECT_FILTER, "list", "o", "p", *(["question"] if question else []))
    pairs = [
        (names.get(name, name), value)
        for name, values in query.lists()
        if name not in dropped
        for value in values
    ]
    own = "&".join(filter(None, [urlencode(pairs), QueryDict(query.get("list")).urlencode()]))
    return f"{frame.url('tasks', project)}?{own}".removesuffix("?")
