import pytest

from crowdqa.standalone.cli import main
from tests.cli.exams import write_exam


@pytest.fixture
def crowdqa(monkeypatch, capfd, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["crowdqa", *map(str, arguments)])
        main()
        return capfd.readouterr().out

    return run


@pytest.fixture
def exam(crowdqa):
    return write_exam()
