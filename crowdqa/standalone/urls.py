from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from . import login
from .home import home

admin.site.site_header = admin.site.site_title = "crowdqa"
admin.site.index_title = "All tables"
admin.site.site_url = None
admin.site.enable_nav_sidebar = False
admin.site.login_form = login.AdminForm

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/login/", login.admin_login),
    path("login/", login.worker_login, name="login"),
    path("admin/", admin.site.admin_view(home)),
    path("admin/tables/", admin.site.admin_view(admin.site.index), name="tables"),
    path("admin/", admin.site.urls),
    path("", include("crowdqa.urls")),
]
