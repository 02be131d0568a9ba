import pytest

from crowdqa import checks


def found(check):
    return [message.id for message in check()]


@pytest.mark.parametrize(
    ("config", "problems"),
    [
        ({"CELERY_APP": "tasks.app"}, []),
        ({"CELERY": "x"}, ["crowdqa.E002"]),
        ({"CELERY_APP": "no.app"}, ["crowdqa.E003"]),
    ],
)
def test_settings(settings, config, problems):
    settings.CROWDQA = config
    assert found(checks.check_settings) == problems


def test_another_package_named_inference(monkeypatch):
    assert found(checks.check_inference_package) == []
    monkeypatch.setattr("inference.__spec__", pytest.__spec__)
    assert found(checks.check_inference_package) == ["crowdqa.E001"]


def test_sqlite_without_immediate_transactions(monkeypatch, settings):
    assert found(checks.check_sqlite) == []
    monkeypatch.setitem(settings.DATABASES, "default", {"ENGINE": "django.db.backends.sqlite3"})
    assert found(checks.check_sqlite) == ["crowdqa.W001"]
