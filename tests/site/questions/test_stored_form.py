"""Every request parses the project's questions, so they are stored without slow escapes."""

from django.db.models import TextField
from django.db.models.functions import Cast

from crowdqa.models import Project


def test_examples_in_any_alphabet_are_stored_as_they_are(make):
    examples = {"no": ["Привет 🙂"]}
    project = make(
        [{"name": "q", "kind": "choice", "choices": ["no", "yes"], "examples": examples}]
    )
    assert project.form.named("q").examples == examples
    assert (
        "Привет 🙂" in Project.objects.values_list(Cast("questions", TextField()), flat=True).get()
    )
