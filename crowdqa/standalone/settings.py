"""The standalone site's Django settings.

Everything is set through the environment. docs/reference/settings.md lists the variables.
"""

import gc
import os
from typing import Any

import dj_database_url
from django.conf import global_settings

from ..conf import Config
from . import bucket, environment, logs

# Every process of the site reads these settings first. By default, Python would search for garbage
# so often that it took a fifth of the time to start, and a third of the time to migrate.
gc.set_threshold(20_000)

_bucket = bucket.storage()
# With a bucket and a database server nothing is kept in the folder, so it need not exist.
DATA_DIR = environment.data_folder(create=not (_bucket and os.environ.get("DATABASE_URL")))
SECRET_KEY = environment.secret_key(DATA_DIR)
DEBUG = environment.boolean("CROWDQA_DEBUG")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.words("CROWDQA_ALLOWED_HOSTS")]

_behind_proxy = environment.boolean("CROWDQA_BEHIND_TLS_PROXY")
if _behind_proxy:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz)$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    # These checks ask for HSTS on subdomains and for preloading, which would bind the domain's
    # other sites for a year.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

_database: dict[str, Any] = dict(
    dj_database_url.parse(os.environ["DATABASE_URL"])
    if os.environ.get("DATABASE_URL")
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": environment.private_file(DATA_DIR / "crowdqa.sqlite3"),
    }
)
_options: dict[str, Any] = (
    # WAL alone is not enough: a read that turns into a write fails at once, without waiting.
    {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"}
    if "sqlite" in _database["ENGINE"]
    # Prepared statements halve the database's work for each label.
    else {"connect_timeout": 5, "server_side_binding": True, "prepare_threshold": 5}
)
_database.update(
    OPTIONS={**_options, **_database.get("OPTIONS", {})}, CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True
)
# A server-side cursor outlives its transaction, which a connection pooler doesn't allow.
DATABASES = {"default": {**_database, "DISABLE_SERVER_SIDE_CURSORS": True}}

_numbers = {
    "JOB_LEASE_SECONDS": Config.JOB_LEASE_SECONDS,
    "ENCODER_THREADS": Config.ENCODER_THREADS,
    "TRUSTED_PROXIES": int(_behind_proxy),
    "API_REQUESTS_PER_MINUTE": Config.API_REQUESTS_PER_MINUTE,
    "TOKEN_FAILURES_PER_MINUTE": Config.TOKEN_FAILURES_PER_MINUTE,
    "JOINS_PER_HOUR": Config.JOINS_PER_HOUR,
    "LOGIN_FAILURES_PER_HOUR": Config.LOGIN_FAILURES_PER_HOUR,
    "TEST_RETAKE_DAYS": Config.TEST_RETAKE_DAYS,
}
_encoder = os.environ.get("CROWDQA_ENCODER", "").strip() or Config.ENCODER
CROWDQA = {
    "CELERY_APP": "tasks.app" if os.environ.get("REDIS_URL") else None,
    "ENCODER": "" if _encoder == "off" else _encoder,
    "ALLOW_PRIVATE_WEBHOOKS": environment.boolean("CROWDQA_ALLOW_PRIVATE_WEBHOOKS"),
    "ALLOW_PRIVATE_MODELS": environment.boolean("CROWDQA_ALLOW_PRIVATE_MODELS"),
    "S3_MEDIA_PREFIXES": environment.words("CROWDQA_S3_MEDIA_PREFIXES"),
    "S3_MEDIA_ENDPOINT": os.environ.get("CROWDQA_S3_MEDIA_ENDPOINT", "").strip()
    or os.environ.get("CROWDQA_S3_ENDPOINT", "").strip()
    or None,
    **{key: environment.number(f"CROWDQA_{key}", default) for key, default in _numbers.items()},
}

INSTALLED_APPS = [
    "crowdqa.standalone",
    "crowdqa",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "crowdqa.standalone.middleware.content_security_policy",
    "crowdqa.standalone.middleware.trust_busy_connections",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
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
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
ROOT_URLCONF = "crowdqa.standalone.urls"
WSGI_APPLICATION = "crowdqa.standalone.wsgi.application"
TIME_ZONE = "UTC"
LOCALE_PATHS = [DATA_DIR / "locale"]
if _language := os.environ.get("CROWDQA_LANGUAGE", "").strip().lower().replace("_", "-"):
    # The language is listed so that one which Django lacks can come from LOCALE_PATHS alone.
    LANGUAGE_CODE, LANGUAGES = _language, [(_language, _language)]
LOGIN_URL = "login"
# Sessions last long, because one may be a worker's only way back to their work.
SESSION_COOKIE_AGE = 90 * 86_400
DATA_UPLOAD_MAX_MEMORY_SIZE = 50 * 2**20

if _bucket:
    STORAGES = {**global_settings.STORAGES, "default": _bucket}
MEDIA_ROOT = DATA_DIR / "media"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
STATIC_URL = "static/"
# Static files are served straight from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

LOGGING = logs.configuration(as_json=environment.boolean("CROWDQA_JSON_LOGS"))
