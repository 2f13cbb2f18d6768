import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.sandbox.service import running_service
from tests.support import shared_file

SYMPY = "from sympy import *\nx = Symbol('x')\n"
NUMPY = "import numpy as np\n"


@pytest.mark.parametrize(
    ("program", "result"),
    [
        ("answer = 1\nans = 2\ndef solution(): return 3\nprint(4)", "1"),
        ("ans = 2\ndef solution(): return 3\nprint(4)", "2"),
        ("def solution(): return 3\nprint(4)", "3"),
        ("print(3)\nprint(' uncle ')\nprint()", "uncle"),
        ("answer = 0\nprint(4)", "0"),
        ("answer = False\nprint(4)", "False"),
        ("answer = None\nprint(4)", "4"),
        ("def answer(): return 4\nprint(answer())", "4"),
        ("def solution(): print(4)", "4"),
        ("def solution(n): return n * 2\nprint(solution(2))", "4"),
        ("def solution(n=2): return n * 2", "4"),
        ("solution = {'x': 3}\nprint(4)", "4"),
        ("if __name__ == '__main__':\n    answer = 4", "4"),
        ("import sys\nprint(4)\nprint('a warning', file=sys.stderr)", "4"),
        ("import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.1), print(4))).start()", "4"),
        ("answer = math.ceil(3.5)", "4"),
        ("x = 4", None),
        ("", None),
    ],
)
def test_the_result_is_a_variable_else_a_solution_else_the_last_printed_line(plain_sandbox, program, result):
    assert plain_sandbox.result(program) == result


@pytest.mark.parametrize(
    ("program", "result"),
    [
        ("answer = 18.0", "18.0"),
        ("answer = 'belle-mère'", "belle-mère"),
        ("answer = ['upper', 'left']", "upper left"),
        ("answer = (1, [2, 3])", "1 2 3"),
        ("answer = {'b', 'a'}", "a b"),
        ("answer = {'x': 5}.values()", "5"),
        ("from fractions import Fraction\nanswer = Fraction(6, 8)", "3/4"),
        ("from decimal import Decimal\nanswer = [Decimal('1.50')]", "1.50"),
        (NUMPY + "answer = np.int64(18)", "18"),
        (NUMPY + "answer = [np.float64(0.5), np.str_('aunt')]", "0.5 aunt"),
        (NUMPY + "answer = np.array(18)", "18"),
        (NUMPY + "answer = np.arange(4).reshape(2, 2)", "0 1 2 3"),
        (NUMPY + "answer = {'x': np.int64(1), 'y': 2}", "{x: 1, y: 2}"),
        (SYMPY + "answer = solve(Eq(2 * x, 36))", "18"),
        (SYMPY + "answer = Rational(6, 8)", "3/4"),
        (SYMPY + "answer = solve(0.5 * x - 9)[0]", "18.0"),
        (SYMPY + "answer = solveset(x - 18)", "18"),
        (SYMPY + "answer = Matrix([1, 2])", "1 2"),
        (SYMPY + "answer = sqrt(8)", "2.8284271247461903"),
        (SYMPY + "answer = 6 - x", "6 - x"),
    ],
)
def test_values_become_plain_text(plain_sandbox, program, result):
    assert plain_sandbox.result(program) == result


def test_an_error_names_its_line_and_keeps_what_was_printed(plain_sandbox):
    outcome = plain_sandbox.run("answer = 1\nprint('so far')\ndef f(): return 1 / 0\nf()")
    assert outcome.pop("run_ms") > 0
    error = "ZeroDivisionError: division by zero (line 3)"
    assert outcome == {"status": "error", "result": None, "output": "so far\n", "error": error}


@pytest.mark.parametrize("program", ["answer = (", "answer = 1\0", "answer = '\ud800'", "(" * 100_000])
def test_text_that_is_not_python_is_the_programs_error(plain_sandbox, program):
    assert "Error" in plain_sandbox.error(program)


def test_all_text_is_fit_for_postgres(plain_sandbox):
    outcome = plain_sandbox.run(r"import os; os.write(1, b'a\0\xff'); answer = 'b\0\ud800'")
    assert (outcome["output"], outcome["result"]) == ("a\ufffd\ufffd", "b\ufffd?")


def test_programs_do_not_share_random_numbers(plain_sandbox):
    program = "import random, numpy\nanswer = random.random(), numpy.random.random()"
    assert len({number for _ in range(3) for number in plain_sandbox.result(program).split()}) == 6


def test_the_recorded_programs_give_their_recorded_results():
    lines = shared_file("data/recorded/gsm8k-programs.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    with running_service("bubblewrap") as sandbox, ThreadPoolExecutor(4) as threads:
        outcomes = list(threads.map(lambda row: sandbox.run(row["program"]), rows))
    same = 0
    for row, outcome in zip(rows, outcomes, strict=True):
        recorded = row["upstream_executed"]
        if recorded == "[invalid]":
            assert outcome["result"] is None, row
        elif outcome["status"] == "error":  # its authors had defined these names beforehand
            assert outcome["error"].split("'")[1] in ("Symbol", "symbols", "Eq", "solve_it"), (row, outcome)
        else:
            assert outcome["result"] == recorded.strip("()").replace(",", ""), row
            same += 1
    assert same > 0.95 * len(rows)
