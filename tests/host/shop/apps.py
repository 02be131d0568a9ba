from django.apps import AppConfig
from django.conf import settings


class ShopConfig(AppConfig):
    name = "shop"

    def ready(self):
        if settings.PLUGGED_IN:
            from . import crowd  # noqa: F401
