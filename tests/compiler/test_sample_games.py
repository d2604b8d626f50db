"""Games that were written without a thought for the compiler run natively, unedited."""

import pytest

import plywise as pw
from support import sample, samples

EXPECTED = samples("first_try") | samples("second_try")


@pytest.mark.parametrize("name", EXPECTED)
def test_native_perft(name):
    game, counts = sample(name), EXPECTED[name]["perft"]
    assert [pw.perft(game, depth + 1, native="require") for depth in range(len(counts))] == counts


@pytest.mark.parametrize("name", EXPECTED)
def test_interpreted_perft(name):
    counts = [count for count in EXPECTED[name]["perft"] if count < 5000]
    assert pw.perft(sample(name), len(counts), native=False) == counts[-1]


@pytest.mark.parametrize("name", samples("first_try"))
def test_check_finds_nothing(name):
    report = pw.check(sample(name), games=30)
    assert report.problems == []
    assert report.ok
    assert report.native


@pytest.mark.parametrize("name", EXPECTED)
def test_native_and_interpreted_searches_agree(name):
    game = sample(name)
    native, plain = (pw.search(game, depth=2, native=how) for how in ("require", False))
    assert (native.native, plain.native) == (True, False)
    assert native.values == pytest.approx(plain.values)
    assert native.move == plain.move
    assert type(native.move) is type(plain.move)


@pytest.mark.parametrize("name", ["tictactoe_xo", "dots_and_boxes"])
def test_published_values(name):
    result = pw.search(sample(name), depth=50)
    assert (result.value, result.proven) == (EXPECTED[name]["value"], True)
