from celery import Celery

app = Celery("mysite", include=["tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
