from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ..models import Project


def project_page(
    request: HttpRequest, project: Project, template: str, title: str, context: dict[str, Any]
) -> HttpResponse:
    context = {**vars(request)["admin_context"], "title": title, "project": project, **context}
    return render(request, f"admin/crowdqa/{template}.html", context)
