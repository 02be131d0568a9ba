"""All that is global in this project, less what is crowdqa's by name."""

import logging
import os
import re

from celery import current_app
from django.conf import settings
from django.contrib import admin
from django.http import JsonResponse


def take():
    current_app.conf.get("broker_url")  # it is configured lazily
    site = vars(admin.site._wrapped)
    parts = {
        **{name: getattr(settings, name) for name in dir(settings) if name.isupper()},
        "INSTALLED_APPS": [name for name in settings.INSTALLED_APPS if name != "crowdqa"],
        "PLUGGED_IN": None,
        "admin": {name: value for name, value in site.items() if name != "_registry"},
        "admin classes": [vars(admin.AdminSite), vars(admin.ModelAdmin)],
        "admin models": {
            model._meta.label: (type(options), vars(type(options)))
            for model, options in site["_registry"].items()
            if model._meta.app_label != "crowdqa"
        },
        "celery": (current_app.main, current_app.conf.task_default_queue),
        "logging": (logging.root.level, logging.root.handlers),
        "environment": {
            name: os.environ[name] for name in sorted(os.environ) if name != "HOST_ALONE"
        },
    }
    return {name: re.sub(r" at 0x\w+", "", repr(value)) for name, value in parts.items()}


def show(request):
    return JsonResponse(take())
