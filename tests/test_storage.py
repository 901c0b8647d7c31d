import json
import multiprocessing
import os
import pickle
import stat
import time
import tracemalloc

import numpy as np
import pytest
import safetensors.numpy

from hdptopics.core import locks, storage
from hdptopics.errors import InputError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links or fork")

TABLE = np.arange(24, dtype=np.float32).reshape(4, 6)
ARRAYS = {
    "table": TABLE,
    "transposed": TABLE.T,
    "strided": TABLE[::2, ::-1],
    "big-endian": np.arange(3, dtype=">i8"),
    "scalar": np.array(0.1),
    "empty": np.zeros((0, 5), np.int32),
    "flags": np.array([True, False]),
}
META = {"words": ["café", "हिन्दी", "\ud800", "\0"], "nested": {"none": None, "third": 1 / 3}}


@pytest.fixture
def path(tmp_path):
    storage.write(tmp_path / "modèle.hdp", "HDP", ARRAYS, META)
    return tmp_path / "modèle.hdp"


def assert_intact(path):
    kind, arrays, meta, _ = storage.read(path)
    assert (kind, meta, arrays.keys()) == ("HDP", META, ARRAYS.keys())
    for name, expected in ARRAYS.items():
        assert (arrays[name].dtype.name, arrays[name].shape) == (expected.dtype.name, expected.shape)
        np.testing.assert_array_equal(arrays[name], expected)


def edit_header(path, edit):
    data = path.read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    edit(header)
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data[end:])


def test_what_is_written_is_read_back(path):
    assert_intact(path)
    assert list(path.parent.iterdir()) == [path]


def test_arrays_are_writable_and_independent_of_the_file(path):
    table = storage.read(path)[1]["table"]
    table += 1
    assert_intact(path)
    path.write_bytes(b"")
    np.testing.assert_array_equal(table, TABLE + 1)


def test_equal_models_give_equal_bytes(path, tmp_path):
    storage.write(tmp_path / "again", "HDP", dict(reversed(ARRAYS.items())), META)
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


def test_a_large_vocabulary(path):
    meta = {"words": [f"слово{i}" for i in range(200_000)]}
    storage.write(path, "TopicModel", {}, meta)
    assert storage.read(path) == ("TopicModel", {}, meta, 2)


@pytest.mark.parametrize(
    "content", [b"", b"id,text\n1,hello\n", pickle.dumps(META), safetensors.numpy.save({"weights": TABLE})]
)
def test_other_files_are_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match="not an hdptopics model"):
        storage.read(path)


@pytest.mark.parametrize("name", ["absent.hdp", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="no model file"):
        storage.read(tmp_path / name)


def test_a_future_version_is_refused(path):
    edit_header(path, lambda header: header["__metadata__"].update(hdptopics='{"version": 3}'))
    with pytest.raises(InputError, match=r"version 3.*Upgrade"):
        storage.read(path)


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("table", {"shape": [10**5, 10**4]}),
        ("table", {"shape": [10**5, 10**4], "data_offsets": [0, 4 * 10**9]}),
        ("table", {"shape": [2**62, 2**62]}),
        ("empty", {"shape": [0, 2**63]}),
        ("table", {"shape": [6, 4]}),
        ("table", {"dtype": "I32"}),
        ("table", {"dtype": "BF16", "shape": [48]}),
        ("table", {"dtype": "F8_E4M3", "shape": [96]}),
    ],
)
def test_false_claims_are_refused_without_allocating(path, name, claim):
    edit_header(path, lambda header: header[name].update(claim))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            storage.read(path)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_a_file_cut_anywhere_is_refused(path):
    for size in reversed(range(path.stat().st_size)):
        os.truncate(path, size)
        with pytest.raises(InputError, match="cut short"):
            storage.read(path)


def test_random_damage_is_refused_or_harmless(path):
    rng, data, refused = np.random.default_rng(0), path.read_bytes(), 0
    for _ in range(2000):
        at = rng.integers(len(data))
        flipped = bytes([data[at] ^ 1 << rng.integers(8)])
        patch, width = (flipped, 1) if rng.random() < 0.7 else (rng.bytes(rng.integers(4)), rng.integers(4))
        path.write_bytes(data[:at] + patch + data[at + width :])
        try:
            assert_intact(path)
        except InputError:
            refused += 1
    assert refused > 1900


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(path):
    with pytest.raises(KeyboardInterrupt), storage.atomic(path) as temporary:
        temporary.write_bytes(b"half")
        raise KeyboardInterrupt
    assert_intact(path)
    assert list(path.parent.iterdir()) == [path]


@posix
def test_running_out_of_room_leaves_the_old_file_and_no_litter(path):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, limits[1]))
    try:
        with pytest.raises(OSError, match=path.name):
            storage.write(path, "HDP", {"large": np.zeros(10**5)}, {})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_intact(path)
    assert list(path.parent.iterdir()) == [path]


def test_a_bad_destination_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"model\.hdp"):
        storage.write(tmp_path / "absent" / "model.hdp", "HDP", {}, {})
    with pytest.raises(InputError, match="folder"):
        storage.write(tmp_path, "HDP", {}, {})


@posix
def test_a_new_file_has_normal_permissions_and_a_replaced_one_keeps_its_own(path, tmp_path):
    (tmp_path / "plain").touch()
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    path.chmod(0o640)
    storage.write(path, "HDP", {}, {})
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@posix
def test_writing_follows_a_link(path, tmp_path):
    (tmp_path / "latest").symlink_to(path)
    storage.write(tmp_path / "latest", "TopicModel", {}, {})
    assert storage.read(path)[0] == "TopicModel"


def save_for_ever(path, started):
    number = storage.read(path)[2]["number"]
    started.send(None)
    while True:
        number += 1
        storage.write(path, "HDP", {"filled": np.full(50_000, number)}, {"number": number})


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_killed_while_saving_leaves_a_file_that_loads(path):
    storage.write(path, "HDP", {"filled": np.zeros(50_000)}, {"number": 0})
    context, numbers = multiprocessing.get_context("fork"), []
    for delay in np.random.default_rng(0).uniform(0, 0.03, 50):
        receiver, sender = context.Pipe()
        process = context.Process(target=save_for_ever, args=(path, sender), daemon=True)
        process.start()
        assert receiver.poll(60)
        time.sleep(delay)
        process.kill()
        process.join()
        _, arrays, meta, _ = storage.read(path)
        assert (arrays["filled"] == meta["number"]).all()
        numbers.append(meta["number"])
    assert numbers == sorted(numbers)
    assert numbers[-1] > 0
    storage.write(path, "HDP", {}, {})
    assert [left for left in path.parent.rglob("*") if left.is_file() and left.stat().st_size] == [path]


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_what_a_killed_write_leaves_is_swept_and_a_live_one_is_not(path, tmp_path_factory):
    def die():
        with storage.atomic(path, home) as temporary:
            temporary.write_text("the user's rows")
            os.kill(os.getpid(), 9)

    home = tmp_path_factory.mktemp("home")
    for next_command in lambda: locks.sweep(home), lambda: storage.write(path, "HDP", {}, {}):
        (process := multiprocessing.get_context("fork").Process(target=die)).start()
        process.join()
        assert len(list(path.parent.iterdir())) == 2
        next_command()
        assert list(path.parent.iterdir()) == [path]
    with storage.atomic(path) as temporary:
        temporary.write_text("whole")
        locks.sweep(path.parent)
    assert path.read_text() == "whole"
