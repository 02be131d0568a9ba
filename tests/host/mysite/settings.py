import os
from pathlib import Path

import dj_database_url

BASE_DIR = Path(__file__).parents[1]
PLUGGED_IN = not os.environ.get("HOST_ALONE")

SECRET_KEY = "for tests"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "mysite.urls"
AUTH_USER_MODEL = "shop.Member"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LOGIN_URL = "admin:login"
TIME_ZONE = "Asia/Kathmandu"
STATIC_URL = "assets/"
MEDIA_ROOT = BASE_DIR / "media"

DATABASES = {"default": {**dj_database_url.config(), "ATOMIC_REQUESTS": True}}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }

INSTALLED_APPS = [
    "shop",
    *(["crowdqa"] if PLUGGED_IN else []),
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"]},
}

if os.environ["HOST_BROKER"]:
    CELERY_BROKER_URL = os.environ["HOST_BROKER"]
    CELERY_BEAT_SCHEDULE = {"crowdqa": {"task": "crowdqa.tasks.sweep", "schedule": 2}}
    CROWDQA = {"CELERY_APP": "mysite.celery.app"}
