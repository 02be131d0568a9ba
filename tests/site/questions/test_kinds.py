import re
from pathlib import Path

from crowdqa.kinds import KINDS

ROOT = Path(__file__).parents[3] / "crowdqa"


def test_only_the_kinds_own_modules_ask_which_kind_a_question_is():
    names = "|".join({kind.kind for kind in KINDS.values()} | set(KINDS))
    asking = re.compile(rf"""kind\s*(?:[=!]=|(?:not )?in)\s*[(\[{{]?["'](?:{names})["']""")
    assert asking.search('if question.kind in ("multi", "pair"):')
    files = [*ROOT.rglob("*.py"), *ROOT.rglob("*.html"), *ROOT.rglob("*.js")]
    assert [path.name for path in files if asking.search(path.read_text())] == []
