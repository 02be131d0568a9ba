import pytest

from crowdqa.standalone.cli import main


@pytest.fixture
def crowdqa(monkeypatch, capfd, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["crowdqa", *map(str, arguments)])
        main()
        return capfd.readouterr().out

    return run
