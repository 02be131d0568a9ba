import csv
import gc
import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

from tests.stack.servers import MissingProgramError

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_collection_finish():
    # All that is loaded by now stays in use, so the garbage collector need not search it again.
    gc.freeze()


@pytest.fixture(scope="session")
def needs_programs():
    @contextmanager
    def guard():
        try:
            yield
        except MissingProgramError as error:
            (pytest.fail if os.environ.get("CROWDQA_REQUIRE_PROGRAMS") else pytest.skip)(str(error))

    return guard


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The public data sets are not in ../shared/data.")
    return SHARED_DATA


@pytest.fixture(scope="session")
def read_rows():
    def read(path):
        with path.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def words_kind():
    """Register the toy kind in tests/words_kind for one test."""
    from crowdqa.kinds import KINDS, register
    from tests.words_kind.question import Words

    yield register(Words)
    del KINDS[Words.key()]
