"""An engine with a game's rules linked into it gives what it gave without."""

import threading

import pytest

import plywise as pw
from plywise.compiler import finding
from plywise.runtime import jit, linking, translation
from plywise.runtime.loading import ENTRY
from support import RarelyBuggy, sample, with_recipe


@pytest.fixture
def link(monkeypatch):
    """Links each kernel that the game has run so far. None is taken from the cache."""
    monkeypatch.setattr(linking, "PATIENCE_SECONDS", float("inf"))
    monkeypatch.setattr(linking.cache, "name_for", _never_twice(linking.cache.name_for))
    monkeypatch.setattr(linking, "keep", lambda *_: None)
    monkeypatch.setattr(finding, "_known", [])

    def link():
        kernels = [k for rules in finding._known for k in rules.program.linked.values()]
        before = [kernel.address for kernel in kernels]
        for kernel in kernels:
            kernel.link()
        assert kernels and not set(before) & {kernel.address for kernel in kernels}

    return link


def _never_twice(name_for):
    return lambda *parts: name_for(*parts, object()) if "linked" in parts else name_for(*parts)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("kalah", {"depth": 6}),
        ("dots_and_boxes", {"method": "mcts", "nodes": 3000}),
        ("pig_to_20", {"method": "uct", "nodes": 3000}),
    ],
)
def test_searches_are_the_same(name, options, link):
    before = pw.search(sample(name), **options)
    link()
    after = pw.search(sample(name), **options)
    assert (after.moves, after.nodes, after.line) == (before.moves, before.nodes, before.line)


def test_hashed_patterns_are_the_same(link):
    weights = with_recipe(
        pw.train(sample("hex5"), games=64, threads=1), patterns=True, value_share=0.5
    )
    game = sample("hex5").after(12, 7)
    finding._known.clear()
    before = pw.search(game, weights=weights, nodes=300)
    link()
    assert pw.search(game, weights=weights, nodes=300).moves == before.moves


def test_a_kernels_ints_wrap():
    def grows(number: "int", _: "int") -> "int":
        return (number + 1 > number) + (number * 2 // 2 == number) + (-number - 2 < -number)

    code = jit.MachineCode(jit.generate(translation.bitcode_of(grows, False), jit.host()))
    run = ENTRY(code.address(jit.KERNEL_ENTRY))
    assert (run(5, 0), run(2**63 - 1, 0)) == (3, 0)


def test_a_bug_still_shows_its_line(link):
    game = RarelyBuggy(200)
    assert pw.perft(game, 3) == 27
    link()
    with pytest.raises(pw.RulesError, match="IndexError") as caught:
        pw.perft(game, 10)
    assert caught.value.moves[-9:] == (3,) * 9


def test_a_long_count_changes_over_by_itself(link, monkeypatch):
    monkeypatch.setattr(linking, "PATIENCE_SECONDS", 0)
    assert pw.perft(game := sample("connect_four_lists"), 8) == 5_673_234
    for thread in threading.enumerate():
        if thread.name == "plywise-linker":
            thread.join()
    (kernel,) = finding._known[0].program.linked.values()
    assert kernel.address != kernel._kernel.address()
    assert pw.perft(game, 8) == 5_673_234
