import gzip
import pickle
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

from cumatrix import read, read_table, write, write_table

FEATURES = {"one": np.float32([[1, 2.5], [3, 4]]), "twö": np.float32([[0.1, -7]])}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@given(
    arrays.arrays(
        st.sampled_from(["bool", "uint8", ">i2", "int32", "float16", "float32", ">f8"]),
        arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3),
    )
)
def test_npy_files_pass_both_ways_unchanged(array):
    expected = array.astype(array.dtype.newbyteorder("="))
    np.save("theirs.npy", array.T)
    write("ours.npy", array.T)
    assert_array_equal(read("theirs.npy"), expected.T, strict=True)
    assert_array_equal(np.load("ours.npy"), expected.T, strict=True)


@pytest.mark.parametrize("name", ["a.mat", "a.csv", "a.tsv.gz"])
def test_every_kind_of_array_is_written_exactly(kind, name):
    values = np.random.default_rng(0).normal(size=(3, 4))
    write(name, kind.put(values))
    assert_array_equal(read(name), values, strict=True)


def test_an_archive_has_kaldis_bytes():
    write_table("ark:a.ark", {"m": FEATURES["one"], "ali": [7, -1], "v": np.array([0.5])})
    matrix = b"m \0BFM " + struct.pack("<bibi4f", 4, 2, 4, 2, 1, 2.5, 3, 4)
    alignment = b"ali \0B" + struct.pack("<bibibi", 4, 2, 4, 7, 4, -1)
    vector = b"v \0BDV " + struct.pack("<bid", 4, 1, 0.5)
    assert Path("a.ark").read_bytes() == matrix + alignment + vector
    assert [x.dtype for _, x in read_table("ark:a.ark")] == ["float32", "int32", "float64"]


def test_kaldis_compressed_and_text_archives_are_read(fixtures):
    for ours, plain in (("cm2.ark", "cm2.decoded.ark"), ("fm.text.ark", "fm.ark")):
        found = dict(read_table(f"ark:{fixtures / ours}", dtype="float32"))
        expected = dict(read_table(f"ark:{fixtures / plain}"))
        assert found.keys() == expected.keys() != set()
        for key, matrix in expected.items():
            assert_allclose(found[key], matrix, rtol=1e-6, strict=True)
    Path("ali.txt").write_text("a 3 4\nb \n")
    assert_array_equal(read_table("ark:ali.txt")["a"], np.int32([3, 4]), strict=True)


@pytest.mark.parametrize("options", ["", ",t"])
def test_a_list_iterates_and_finds_keys(options):
    with write_table(f"ark,scp{options}:a.ark,a.scp") as table:
        for key, matrix in FEATURES.items():
            table[key] = matrix
    with read_table("scp:a.scp", dtype=np.float32) as table:
        assert [key for key, _ in table] == [key for key, _ in table] == list(FEATURES)
        assert_array_equal(table["twö"], FEATURES["twö"], strict=True)
        assert_array_equal(pickle.loads(pickle.dumps(table))["one"], FEATURES["one"])
        assert ("one" in table, "three" in table) == (True, False)
        with pytest.raises(KeyError):
            table["three"]


def test_compression_is_close_and_small():
    features = np.random.default_rng(1).normal(size=(500, 20)).astype("float32")
    write_table("ark:a.ark", [("k", features)], compress=True)
    assert Path("a.ark").stat().st_size < features.nbytes / 3
    assert_allclose(read_table("ark:a.ark")["k"], features, atol=0.05)


def test_a_table_that_fails_leaves_the_old_one():
    write_table("ark:a.ark", FEATURES)
    old = Path("a.ark").read_bytes()
    with pytest.raises(ValueError, match="key"):
        write_table("ark:a.ark", {"fine": [1.0], "not fine": [2.0]})
    opening = "import cumatrix; t = cumatrix.write_table('ark:a.ark'); t['k'] = [1.0]; "
    assert subprocess.run([sys.executable, "-c", opening + "1 / 0"], capture_output=True).returncode
    assert (Path("a.ark").read_bytes(), len(list(Path().iterdir()))) == (old, 1)
    subprocess.run([sys.executable, "-c", opening], check=True)
    assert [key for key, _ in read_table("ark:a.ark")] == ["k"]


def test_damage_raises_or_on_request_warns():
    write_table("ark:a.ark", FEATURES)
    Path("cut.ark").write_bytes(Path("a.ark").read_bytes()[:-2])
    with pytest.raises(ValueError, match=r"cut\.ark"):
        list(read_table("ark:cut.ark"))
    with pytest.warns(RuntimeWarning, match=r"cut\.ark"):
        assert [key for key, _ in read_table("ark,p:cut.ark")] == ["one"]
    with pytest.raises(ValueError, match="status 3"):
        list(read_table("ark:cat a.ark; exit 3 |"))


def test_a_spreadsheet_is_read_as_it_was_saved():
    Path("a.csv.gz").write_bytes(
        gzip.compress("name;x;y\r\nA;1,5;\r\nB;2,5;4\r\n".encode("utf-16"))
    )
    with pytest.raises(ValueError, match="csv_empty="):
        read("a.csv.gz", csv_columns=["x", "y"])
    found = read("a.csv.gz", csv_columns=["y", "x"], csv_empty=np.nan)
    assert_array_equal(found, [[np.nan, 1.5], [4, 2.5]])


def test_only_a_string_that_is_given_runs_a_command():
    assert read("echo '[ 1 2 ]' |", ndim=1).tolist() == [1, 2]
    Path("a.scp").write_text("k touch ran |\n")
    with pytest.raises(ValueError, match=r"allow_pipes\(\)"):
        list(read_table("scp:a.scp"))
    with pytest.raises(ValueError, match="looks like a command"):
        read(Path("touch ran |"))
    with pytest.raises(ValueError, match="looks like a command"):
        write(Path("| touch ran"), [1.0])
    write(Path("-"), [1.0])
    assert {path.name for path in Path().iterdir()} == {"a.scp", "-"}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: read("absent.npy"), FileNotFoundError, "absent.npy"),
        (lambda: read_table("ark:absent.ark"), FileNotFoundError, "absent.ark"),
        (lambda: write("absent/a.npy", [1]), FileNotFoundError, "absent/a.npy"),
        (lambda: read("ark:a.ark"), ValueError, "read_table"),
        (lambda: read_table("a.ark"), ValueError, "ark:"),
        (lambda: read("echo '[ 0.5 ]' |", dtype="int32"), ValueError, "cannot hold"),
        (lambda: read("echo 9007199254740993 |", dtype=int), ValueError, "exactly"),
        (lambda: read("a.csv", sep=";"), TypeError, "sep"),
        (lambda: write("a.csv", np.ones((2, 2, 2))), ValueError, "only .npy"),
        (lambda: write("a.npy", [2**53 + 1]), ValueError, "2 \\*\\* 53"),
        (lambda: write_table("ark:a.ark", {"k": [2**31]}), ValueError, "32 bits"),
    ],
)
def test_a_bad_call_names_its_fault_and_writes_nothing(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert list(Path().iterdir()) == []
