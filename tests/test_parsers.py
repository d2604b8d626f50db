"""Seeded properties of every parser: what it accepts, what it ignores, and how it refuses."""

import codecs

import pytest

import fuzzing
import plywise as pw

SAVED = {
    "with a mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "by Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: text.encode("utf-16-be"),
    "on an old Mac": lambda text: text.replace("\n", "\r").encode("latin-1"),
    "with blanks": lambda text: ("\n\n  " + text.replace("\n", " \t\n") + "\n\n").encode(),
}


@pytest.mark.parametrize("name", fuzzing.PARSERS)
def test_samples_are_read_and_their_mutations_fail_only_as_promised(name):
    read, samples = fuzzing.parser(name)
    for sample in samples:
        read(sample)
    assert [fault for fault in fuzzing.faults(name, range(60)) if fault[1]] == []


@pytest.mark.parametrize("form", fuzzing.RECORDS)
def test_a_record_reads_back_however_it_is_saved(form, tmp_path):
    for seed, save in enumerate(SAVED.values()):
        game, text = fuzzing.record_of(form, seed)
        for suffix in (form.upper(), "txt"):
            (path := tmp_path / f"my game, é #{seed}.{suffix}").write_bytes(save(text))
            assert str(pw.load(path)) == str(game)
