import pytest
from django.core.exceptions import ImproperlyConfigured

from crowdqa.standalone import environment


def test_a_secret_that_was_copied_in_is_kept_and_closed_to_others(tmp_path, monkeypatch):
    monkeypatch.delenv("CROWDQA_SECRET_KEY", raising=False)
    path = tmp_path / "secret_key"
    path.write_text("restored\n")
    path.chmod(0o644)
    assert environment.secret_key(tmp_path) == "restored"
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text("")
    with pytest.raises(ImproperlyConfigured, match="secret_key is empty"):
        environment.secret_key(tmp_path)


@pytest.mark.parametrize(("value", "default"), [("many", 1), ("-1", 1), ("1.5", 1), ("nan", 1.0)])
def test_a_bad_number_names_its_variable(monkeypatch, value, default):
    monkeypatch.setenv("CROWDQA_SOME", value)
    with pytest.raises(ImproperlyConfigured, match=f"CROWDQA_SOME must be .* not '{value}'"):
        environment.number("CROWDQA_SOME", default)
