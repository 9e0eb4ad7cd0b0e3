import numpy as np

from replication.io import storage


def test_any_changed_byte_of_a_bundle_is_noticed_or_harmless(tmp_path):
    path = tmp_path / "bundle.npz"
    storage.write_bundle(path, ({"a": 1}, {"x": np.arange(5)}))
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        if bundle := storage.read_bundle(path):
            assert bundle[0] == {"a": 1}
            assert {name: array.tolist() for name, array in bundle[1].items()} == {"x": [0, 1, 2, 3, 4]}
