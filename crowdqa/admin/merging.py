"""Forms that save only what their user changed, so that an old page undoes nobody's work.

The page carries the values that it showed. A field that its user left alone takes the value stored
now. One that both the user and somebody else changed is a conflict: both values are shown, the
typing is kept, and saving again overrules the other.
"""

import json
from contextlib import suppress
from typing import Any

from django import forms


class _Shown(forms.CharField):
    widget = forms.HiddenInput

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class MergingForm(forms.ModelForm):
    shown = _Shown(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.conflicts: dict[str, str] = {}  # What the user is told, by the field's name.
        if self.instance.pk is None:
            return
        stored = {
            name: _as_posted(field, field.prepare_value(self.get_initial_for_field(field, name)))
            for name, field in self.fields.items()
            if name in self.initial and not isinstance(field, forms.FileField)
        }
        self.initial["shown"] = json.dumps(stored)
        if self.is_bound:
            data: Any = self.data
            self.data = data = data.copy()
            # If the request did not come from our page, every value in it counts as an edit.
            with suppress(ValueError, TypeError, KeyError):
                self._merge(data, json.loads(data[self.add_prefix("shown")]), stored)
            data[self.add_prefix("shown")] = self.initial["shown"]

    def _merge(self, data: Any, shown: dict[str, str], stored: dict[str, str]) -> None:
        for name, now in stored.items():
            field, key = self.fields[name], self.add_prefix(name)
            typed = _as_posted(field, field.widget.value_from_datadict(data, self.files, key))
            if name not in shown or _same(field, typed, shown[name]):
                data[key] = now
            elif not _same(field, now, shown[name]) and not _same(field, typed, now):
                self.conflicts[name] = (
                    f"While this page was open, somebody changed this to “{now or 'nothing'}”. "
                    "Yours is below. Save again to keep yours."
                )

    def clean(self) -> None:
        super().clean()
        for name, message in self.conflicts.items():
            self.add_error(name, message)


def _as_posted(field: forms.Field, value: Any) -> str:
    if isinstance(field, forms.BooleanField):
        return "on" if value else ""
    return "" if value is None else "\n".join(str(value).splitlines())


def _same(field: forms.Field, one: str, other: str) -> bool:
    """Compare two typed values, ignoring outer spaces and differences such as 0.5 and 0.50."""
    with suppress(forms.ValidationError):
        return one.strip() == other.strip() or field.to_python(one) == field.to_python(other)
    return False


class MergingFormSet(forms.BaseInlineFormSet):
    """A formset in which a row that somebody deleted while the page was open stays deleted."""

    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(data, *args, **kwargs)
        if not (self.is_bound and self.management_form.is_valid()):
            return
        present = {str(row.pk) for row in self.get_queryset()}
        old, total = self.initial_form_count(), self.total_form_count()
        kept = [n for n in range(total) if n >= old or data.get(f"{self.prefix}-{n}-id") in present]
        self.data = merged = data.copy()
        rows = [f"{self.prefix}-{n}-" for n in range(total)]
        for key in [key for key in data if key.startswith(tuple(rows))]:
            del merged[key]
        for place, n in enumerate(kept):
            for key in (key for key in data if key.startswith(rows[n])):
                merged[rows[place] + key.removeprefix(rows[n])] = data[key]
        merged[f"{self.prefix}-TOTAL_FORMS"] = str(len(kept))
        merged[f"{self.prefix}-INITIAL_FORMS"] = str(sum(n < old for n in kept))
        del self.management_form
