"""One include gives a host every route: `path("crowd/", include("crowdqa.urls"))`."""

from django.urls import include, path

from .api import api_urls, docs
from .views import health, home, joining, labelling, widgets

pages = [
    path("healthz", health.health, name="health"),
    path("readyz", health.ready, name="ready"),
    path("widgets.js", widgets.script, name="widgets"),
    path("join/<str:code>/", joining.join, name="join"),
    path("link/<str:secret>/", joining.link, name="link"),
    path("work/", home.home, name="home"),
    path("work/<slug:slug>/", labelling.work, name="work"),
    path("work/<slug:slug>/<int:pk>/", labelling.assignment, name="assignment"),
    path("work/<slug:slug>/session/", labelling.session, name="session"),
    path("work/<slug:slug>/files/<str:name>", labelling.file, name="file"),
    path("work/<slug:slug>/practice/<int:pk>/", labelling.practise, name="practice"),
    path("work/<slug:slug>/agree/", labelling.agree, name="agree"),
    path("work/<slug:slug>/read/", labelling.read, name="read"),
    path("work/<slug:slug>/skipped/", labelling.take_up_skipped, name="skipped"),
    path("work/<slug:slug>/begin/", labelling.begin, name="begin"),
    path("work/<slug:slug>/finish/", labelling.finish, name="finish"),
    path("api/v1/docs/<str:name>", docs.asset, name="docs-asset"),
]

# Ninja reverses its own names, so they can't be nested in our namespace.
urlpatterns = [path("", include((pages, "crowdqa"))), path("api/v1/", api_urls())]
