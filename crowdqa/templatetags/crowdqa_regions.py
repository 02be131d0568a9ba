"""Template tags for the editors of spans and boxes."""

from django import template
from django.utils.html import json_script

from ..web import drawings
from ..web.answer_form import Field

register = template.Library()

register.filter("drawing", drawings.of_result)
register.filter("input_value", drawings.input_value)
register.filter("fingerprint", drawings.fingerprint)


@register.simple_tag
def editor_settings(field: Field) -> str:
    return json_script(drawings.settings(field))
