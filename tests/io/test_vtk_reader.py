"""VTK's own reader opens the field files, and finds the values of formulas at their places."""

import ctypes
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import h5py
    import numpy as np
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkIOHDF import vtkHDFReader
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(77)

library = ctypes.CDLL(os.environ["PF_LIBRARY"])
library.pf_last_error.restype = ctypes.c_char_p

# Each is wider than a tile. The velocities are quadratic, so their vorticities come out exact,
# except where a level is two cells wide.
PLANE = """
units: SI
domain: {size: [5.4, 0.4], cell: 0.01, origin: [-1, 2]}
fluid: {viscosity: 1.0e-3, density: 1}
time: {step: 2.0e-4}
bodies: [{name: post, shape: circle, center: [1.56, 2.2], radius: 0.05}]
refine:
  - {level: 1, min: [1, 2.04], max: [4.3, 2.36]}
  - {level: 2, around: post, distance: 0.04}
initial: {velocity: ["10 + y*y", "x*x/4"], pressure: "1e5 + 3*x + 70*y"}
"""
SPACE = """
domain: {size: [7, 1.6, 1.4], cell: 0.1, origin: [0, -1, 3]}
fluid: {viscosity: 1.0e-3}
time: {step: 1.0e-3}
bodies: [{name: ball, shape: sphere, center: [3.2, -0.2, 3.7], radius: 0.15}]
refine:
  - {level: 1, min: [2, -0.8, 3.2], max: [6.6, 0.4, 4.2]}
  - {level: 2, around: ball, distance: 0.12}
initial: {velocity: ["y*y", "z*z/4", "x*x/8"], pressure: "5*(x - 3.5) + 7*y - 3*z"}
"""


def plane_flow(x, y, _):
    return {
        "velocity": np.stack([10 + y * y, x * x / 4, 0 * x], axis=1),
        "pressure": 1e5 + 3 * x + 70 * y,
        "vorticity": x / 2 - 2 * y,
        "solid": np.hypot(x - 1.56, y - 2.2) < 0.05,
    }


def space_flow(x, y, z):
    return {
        "velocity": np.stack([y * y, z * z / 4, x * x / 8], axis=1),
        "pressure": 5 * (x - 3.5) + 7 * y - 3 * z,
        "vorticity": np.stack([-z / 2, -x / 4, -2 * y], axis=1),
        "solid": (x - 3.2) ** 2 + (y + 0.2) ** 2 + (z - 3.7) ** 2 < 0.15**2,
    }


def call(name, *arguments):
    if getattr(library, name)(*arguments) != 0:
        raise AssertionError(library.pf_last_error().decode())


def write_series(text, folder, steps=0):
    case, plan, device, simulation = (ctypes.c_void_p() for _ in range(4))
    call("pf_case_parse", ctypes.byref(case), text.encode(), b"t.yaml")
    call("pf_plan_create", ctypes.byref(plan), case)
    call("pf_device_open", ctypes.byref(device), b"cpu")
    call("pf_simulation_create", ctypes.byref(simulation), plan, device)
    call("pf_simulation_initialize", simulation)
    for count in (0, steps):
        call("pf_simulation_step", simulation, ctypes.c_int64(count))
        call("pf_simulation_write_field_series", simulation, bytes(folder))
    library.pf_simulation_destroy(simulation)
    library.pf_device_destroy(device)
    library.pf_plan_destroy(plan)
    library.pf_case_destroy(case)


def read_cells(path):
    """Each cell's centre, size, whether VTK hides it, and its arrays."""
    complaints = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(complaints)
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    assert complaints.GetOutput() == "", complaints.GetOutput()
    parts = []
    boxes = reader.GetOutput().NewIterator()
    while not boxes.IsDoneWithTraversal():
        box = boxes.GetCurrentDataObject()
        size = box.GetSpacing()[0]
        z, y, x = np.indices([points - 1 for points in box.GetDimensions()[::-1]]).reshape(3, -1)
        data = box.GetCellData()
        part = {
            data.GetArrayName(k): vtk_to_numpy(data.GetArray(k)).copy()
            for k in range(data.GetNumberOfArrays())
        }
        part["hidden"] = part.pop("vtkGhostType", 0 * x) != 0
        part["center"] = np.array(box.GetBounds()[::2]) + (np.stack([x, y, z], axis=1) + 0.5) * size
        part["size"] = np.full(len(x), size)
        parts.append(part)
        boxes.GoToNextItem()
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class FieldFiles(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name) / "fields"
        self.first = self.folder / "step-000000000000.vtkhdf"

    def cells_of(self, text):
        write_series(text, self.folder)
        return read_cells(self.first)

    def assert_shows(self, cells, flow, low, high):
        """The visible cells fill the box once, and hold the flow."""
        shown = ~cells["hidden"]
        half = cells["size"][:, None] / 2
        np.testing.assert_allclose((cells["center"] - half).min(axis=0), low, atol=1e-9)
        np.testing.assert_allclose((cells["center"] + half).max(axis=0), high, atol=1e-9)
        volume = (cells["size"][shown] ** 3).sum()
        self.assertAlmostEqual(volume / np.prod(np.subtract(high, low)), 1, places=9)
        exact = flow(*cells["center"].T)
        fluid = shown & ~exact["solid"]
        for name, tolerance in (("velocity", 1e-5), ("pressure", 5e-4), ("vorticity", 5e-3)):
            if name in cells:
                np.testing.assert_allclose(
                    cells[name][fluid], exact[name][fluid], rtol=0, atol=tolerance, err_msg=name
                )
        if "solid" in cells:
            np.testing.assert_array_equal(cells["solid"][shown], exact["solid"][shown])

    def assert_whole(self, cells, flow):
        """Three levels, with covered cells that look right and solids that stretch no range."""
        self.assertEqual(len(np.unique(cells["size"])), 3)
        covered = cells["hidden"] & (cells["solid"] == 0)
        exact = flow(*cells["center"][covered].T)["pressure"]
        np.testing.assert_allclose(cells["pressure"][covered], exact, rtol=0, atol=5e-4)
        self.assertTrue(((cells["solid"] > 0) & (cells["solid"] < 1)).any())
        solid = cells["solid"] == 1
        self.assertTrue(solid.any() and (cells["velocity"][solid] == 0).all())
        self.assertGreater(cells["pressure"][solid].min(), cells["pressure"][~solid].min())
        self.assertLess(cells["pressure"][solid].max(), cells["pressure"][~solid].max())

    def test_a_refined_plane(self):
        cells = self.cells_of(PLANE)
        self.assert_shows(cells, plane_flow, [-1, 2, -0.005], [4.4, 2.4, 0.005])
        self.assert_whole(cells, plane_flow)

    def test_a_refined_space(self):
        cells = self.cells_of(SPACE)
        self.assert_shows(cells, space_flow, [0, -1, 3], [7, 0.6, 4.4])
        self.assert_whole(cells, space_flow)

    def test_a_box_that_misses_the_finest_level(self):
        box = "fields_box: {min: [5.93, -0.3, 0], max: [6.8, 0, 3.5]}"
        cells = self.cells_of(SPACE + f"output: {{fields: [Velocity], {box}}}")
        self.assertEqual(set(cells), {"velocity", "hidden", "center", "size"})
        self.assert_shows(cells, space_flow, [5.9, -0.3, 3], [6.8, 0, 3.5])

    def test_slices_show_the_layer_that_holds_their_plane(self):
        for axis, (position, start) in enumerate(((3.26, 3.2), (-0.16, -0.2), (3.7, 3.7))):
            cells = self.cells_of(
                SPACE + f"output: {{fields_slice: {{{'xyz'[axis]}: {position}}}}}"
            )

            def layer_flow(*place, axis=axis, position=position, size=cells["size"]):
                layer = (np.floor(position / size + 1e-6) + 0.5) * size
                return space_flow(*place[:axis], layer, *place[axis + 1 :])

            low, high = [0, -1, 3], [7, 0.6, 4.4]
            low[axis], high[axis] = start, start + 0.1
            self.assert_shows(cells, layer_flow, low, high)

    def test_a_series_states_its_times_and_units(self):
        write_series(PLANE + "output: {fields_every: 1, average_from: 0}", self.folder, steps=1)
        listed = json.loads((self.folder / "fields.vtkhdf.series").read_text())["files"]
        self.assertEqual([entry["time"] for entry in listed], [0, 2e-4])
        last = self.folder / listed[1]["name"]
        cells = read_cells(last)
        for name in ("velocity", "pressure"):
            np.testing.assert_array_equal(cells[f"mean_{name}"], cells[name])
            self.assertFalse(cells[f"rms_{name}"].any())
        with h5py.File(last) as file:
            self.assertEqual((file.attrs["time"], file.attrs["step"]), (2e-4, 1))
            self.assertEqual(file.attrs["units"], b"SI")
            self.assertEqual(file["VTKHDF/Level2/CellData/rms_velocity"].attrs["unit"], b"m/s")


if __name__ == "__main__":
    unittest.main()
