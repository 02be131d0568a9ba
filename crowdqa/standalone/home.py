"""The admin's first page on the standalone site."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ..models import Project


def home(request: HttpRequest) -> HttpResponse:
    """Lead to the projects. Staff who have none and may make none get the stock list of tables."""
    if admin.site.get_model_admin(Project).has_view_permission(request):
        return redirect("admin:crowdqa_project_changelist")
    return admin.site.index(request)
