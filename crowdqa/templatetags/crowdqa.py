from decimal import Decimal
from math import floor

from django import template
from django.template.defaultfilters import floatformat
from django.templatetags.static import static
from django.utils.html import format_html_join

from ..kinds import Form, Question
from ..models.label import Answers
from ..web import widgets

register = template.Library()


@register.filter
def percent_down(share: float | None, decimals: int = 0) -> str:
    """Rounded down, so that a confidence short of a target is never shown as reaching it."""
    if share is None:
        return ""
    scale = 10**decimals
    return f"{floor(round(100 * scale * share, 9)) / scale:.{decimals}f}%"


@register.filter
def percent_exact(share: float) -> str:
    """For a setting, which is shown as it was typed."""
    return f"{100 * share:.10g}%"


@register.filter
def amount(money: Decimal | str) -> str:
    """With two decimals, or as many more as its first two digits take. Empty for nothing."""
    if not isinstance(money, Decimal) or not money:
        return ""
    return floatformat(money, f"{min(max(2, 1 - money.adjusted()), 8)}g")


@register.filter
def plain_amount(money: Decimal) -> str:
    """Exact, for an input."""
    return f"{money.normalize():f}"


@register.filter
def described(label: Answers, form: Form) -> str:
    return form.describe(label.cells(form))


@register.simple_tag(takes_context=True)
def widget(context: template.Context, question: Question) -> str:
    """Render a question's inputs, with the variables of the template that asks for them."""
    assert context.template is not None
    return widgets.compiled(question.template, context.template.engine).render(context)


@register.simple_tag
def widget_scripts() -> str:
    """Load the script of every kind's widget. This must come before form.js."""
    urls = ([static(name)] for name in widgets.scripts())
    return format_html_join("\n", '<script src="{}" defer></script>', urls)
