"""The host's own package of this name, which crowdqa's must not hide."""

from celery import shared_task
from django.apps import apps


@shared_task
def record_tone(review_id, tone):
    apps.get_model("shop.Review").objects.filter(pk=review_id).update(tone=tone)
