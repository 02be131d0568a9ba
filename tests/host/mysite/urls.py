from django.conf import settings
from django.contrib import admin
from django.urls import include, path

from .fingerprint import show

admin.site.site_header = "The shop"

urlpatterns = [path("office/", admin.site.urls), path("fingerprint/", show)]
if settings.PLUGGED_IN:
    from shop import crowd

    urlpatterns += [path("tools/crowd/", include("crowdqa.urls")), path("reviews/", crowd.reviews)]
