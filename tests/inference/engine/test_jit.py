import runpy

from inference.engine.jit import when_compiling

SOURCE = """
from inference.engine.jit import kernel

@kernel
def double(x):
    return 2 * x
"""


def test_a_listener_hears_of_a_compilation_but_not_of_a_cached_kernel(tmp_path):
    (path := tmp_path / "loops.py").write_text(SOURCE)
    heard = []
    for run in ("first", "second"):
        with when_compiling(lambda run=run: heard.append(run)):
            assert runpy.run_path(str(path), run_name=__name__)["double"](4) == 8
    assert heard == ["first"]
