import subprocess
import sys

CALLER = """
from callee import number
from srbench.jit import compiled

@compiled()
def answer():
    return number()
"""
CALLEE = """
import numba

@numba.njit
def number():
    return {}
"""


def test_machine_code_is_kept_until_a_callee_changes(tmp_path):
    def answer_and_hits(number):
        (tmp_path / "callee.py").write_text(CALLEE.format(number))
        code = "from caller import answer; print(answer(), len(answer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path, text=True)

    (tmp_path / "caller.py").write_text(CALLER)
    assert [answer_and_hits(number) for number in (1, 1, 2)] == ["1 0\n", "1 1\n", "2 0\n"]
