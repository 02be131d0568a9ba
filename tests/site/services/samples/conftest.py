import pytest

from tests.site.helpers import fresh, new_project
from tests.site.services.samples.checkers import add_batch


@pytest.fixture
def batch(owner):
    """A hundred tasks, of which a unanimous crowd has every fifth one wrong."""
    project = new_project(size=0, requester=owner, max_labels=2, auto_pause=False)
    add_batch(project, range(100))
    return fresh(project)
