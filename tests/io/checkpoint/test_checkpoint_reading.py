"""The manual's h5py code reads a checkpoint, and its account of the checksums is right."""

import hashlib
import re
import struct
import sys
import unittest
from pathlib import Path

try:
    import h5py
    import numpy as np
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(77)

HERE = Path(__file__).resolve().parent
CHECKPOINT = HERE / "format-1.h5"
MANUAL = (HERE.parents[2] / "docs" / "checkpoints.md").read_text(encoding="utf-8")


def tile_digests(level, number, name):
    for corner, values in zip(level["tiles"], level[name], strict=True):
        whole = np.full((len(values), 1, 64, 64 * values.itemsize), 0xFF, np.uint8)
        kept = values.view(np.uint8)
        whole[:, :, : kept.shape[2], : kept.shape[3]] = kept
        key = struct.pack("<4i", number, *(corner // 64))
        yield hashlib.sha256(key + whole.tobytes()).digest()


class Reading(unittest.TestCase):
    def test_the_manuals_code_finds_the_wave(self):
        names = {}
        exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
        k = 2 * np.pi / 32
        for number, cells in enumerate([8 * 24, 16 * 16]):
            centres, pressure, velocity = names["read_flow"](CHECKPOINT, number)
            self.assertEqual(len(centres), cells)
            wave = 0.02 * np.exp(-0.02 * k * k * 400) * np.sin(k * (centres[:, 1] - 0.01 * 400))
            np.testing.assert_allclose(velocity[:, 0], wave, atol=2e-4)
            np.testing.assert_allclose(velocity[:, 1], 0.01, atol=1e-5)
            np.testing.assert_allclose(pressure, 0, atol=1e-5)

    def test_the_checksums_cover_what_hdf5_reads(self):
        raw = CHECKPOINT.read_bytes()
        self.assertEqual(hashlib.sha256(raw[:447]).hexdigest().encode(), raw[447:511])
        with h5py.File(CHECKPOINT, "r") as file:
            self.assertEqual(file.attrs["format_version"], 1)
            self.assertEqual(file["step"][()], 400)
            contents = bytes(file["contents"][()])
            self.assertTrue(raw.endswith(contents))
            self.assertEqual(hashlib.sha256(contents[:-65]).hexdigest().encode(), contents[-65:-1])
            for line in contents.decode().splitlines()[:-1]:
                digest, offset, size, components, _, _, path = line.split()
                covered = raw[int(offset) : int(offset) + int(size)]
                if path != "/":
                    self.assertEqual(np.asarray(file[path][()]).tobytes(), covered, path)
                if int(components) > 0:
                    _, level, name = path.split("/")
                    covered = b"".join(tile_digests(file[level], int(level[6:]), name))
                self.assertEqual(hashlib.sha256(covered).hexdigest(), digest, path)

    def test_the_manual_names_every_dataset(self):
        paths = []
        with h5py.File(CHECKPOINT, "r") as file:
            file.visititems(
                lambda path, item: paths.append(path) if hasattr(item, "shape") else None
            )
        self.assertGreater(len(paths), 15)
        for path in paths:
            general = re.sub(r"(attachments/|/mean_).*", r"\1NAME", re.sub(r"_\d+/", "_L/", path))
            self.assertIn(f"`/{general}`", MANUAL)


if __name__ == "__main__":
    unittest.main()
