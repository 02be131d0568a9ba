"""The list of webhooks' deliveries."""

from django.contrib import admin

from ..models import Delivery
from .project_scope import RecordAdmin


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin):
    project_path = "webhook__project"
    list_display = ("created_at", "event", "webhook", "delivered", "attempts", "outcome", "due_at")
    list_filter = ("delivered",)
    list_select_related = ("webhook",)
