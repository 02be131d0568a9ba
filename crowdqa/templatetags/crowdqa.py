"""Template filters and tags for crowdqa's pages."""

from decimal import Decimal
from math import ceil, floor

from django import template
from django.template.defaultfilters import floatformat
from django.urls import reverse
from django.utils.html import format_html

from ..kinds import Question
from ..models import Project
from ..services.tasks.task_filter import text_of
from ..web import answer_form, guidelines, identity, picker, task_display, widgets

register = template.Library()


@register.filter
def percent_down(share: float | None, decimals: int = 0) -> str:
    """Format a share as a percentage. It rounds down, so that no target seems reached early."""
    if share is None:
        return ""
    scale = 10**decimals
    return f"{floor(round(100 * scale * share, 9)) / scale:.{decimals}f}%"


@register.filter
def percent_up(share: float) -> str:
    """Format the upper end of an interval as a percentage, so that rounding never narrows it."""
    return f"{ceil(round(100 * share, 9))}%"


@register.filter
def percent_exact(share: float) -> str:
    """Format a share as a percentage without rounding, as a setting was typed."""
    return f"{100 * share:.10g}%"


@register.filter
def amount(money: Decimal | str) -> str:
    """Format money with two decimals, or enough to show up to two digits. Zero is left empty."""
    if not isinstance(money, Decimal) or not money:
        return ""
    most = min(max(2, 1 - money.adjusted()), 8)
    needed = len(f"{money:.{most}f}".rstrip("0").partition(".")[2])
    return floatformat(money, f"{max(needed, 2)}g")


@register.filter
def inline_markdown(text: str) -> str:
    """Render the Markdown of a prompt, a help text or a description, within the line."""
    return guidelines.as_inline_html(text)


@register.filter
def caption_markdown(text: str) -> str:
    """Render Markdown that stands on a button, where a link could not be followed."""
    return guidelines.as_inline_html(text, links=False)


@register.filter
def question_title(question: Question) -> str:
    """Render a question's prompt, or else its name, which is not Markdown."""
    return guidelines.as_inline_html(question.prompt) if question.prompt else question.title


register.filter("plain_title", guidelines.plain_title)


@register.filter
def plain_amount(money: Decimal) -> str:
    """Format money exactly, for an input."""
    return f"{money.normalize():f}"


@register.simple_tag(takes_context=True)
def widget(context: template.Context, question: Question) -> str:
    """Render a question's inputs, with the variables of the template that asks for them."""
    assert context.template is not None
    return widgets.compiled(question.template, context.template.engine).render(context)


@register.simple_tag
def picker_inputs(field: answer_form.Field, control: picker.Control) -> str:
    """Render a question's choices as the picker's radio buttons or check boxes."""
    descriptions = getattr(field.question, "descriptions", {})
    return picker.rows(field.options, descriptions, control, field.name)


@register.simple_tag
def picker_buttons(subject: task_display.TaskDisplay, current: str | None) -> str:
    """Render the choices of a form's only question as the picker's buttons."""
    options = (
        picker.Option(choice, choice, key or "", description, choice == current)
        for choice, key, description in subject.shortcuts
    )
    return picker.rows(options, subject.descriptions, "button", "label")


@register.simple_tag
def widget_scripts() -> str:
    """Load the script of every kind's widget. This must come before form.js."""
    url, digest = reverse("crowdqa:widgets"), widgets.script().digest
    return format_html('<script src="{}?v={}" defer></script>', url, digest)


@register.simple_tag(takes_context=True)
def desk_url(context: template.RequestContext, slug: str) -> str:
    """Return the admin's page from which a requester began to label this project, if any."""
    return identity.desk_of(context.request, slug)


@register.simple_tag
def tasks_link(project: Project, *names_and_values: object) -> str:
    """Return the data browser's address for a filter, as in `tasks_link project "state" "open"`."""
    texts = list(map(str, names_and_values))
    query = text_of(zip(texts[::2], texts[1::2], strict=True))
    return f"{reverse('admin:crowdqa_project_tasks', args=[project.pk])}?{query}".removesuffix("?")
