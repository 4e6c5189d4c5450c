"""Writes the files beside it, which the format tests read.

Needs numpy, scipy, netCDF4 and h5py.
"""

import os
import zipfile
import zlib
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import scipy.sparse

CUBE = np.arange(24.0).reshape(2, 3, 4)
SPARSE = np.array([[0, 1.5, 0, 0], [0, 0, 0, 0], [-2, 0, 0, 3]])


def numpy_files() -> None:
    codes = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
    arrays = {
        f"{name}_{code}": np.array([0, 1, 100 if code[0] == "u" else -100], order + code)
        for code in codes
        for name, order in [("little", "<"), ("big", ">")]
    }
    arrays |= {
        "largest": np.array([2**64 - 1], "u8"),
        "halves": np.array([2.0**-24, 0.333251953125, np.inf, np.nan], "f2"),
        "flags": np.array([True, False]),
        "scalar": np.array(7.5),
        "empty": np.zeros((0, 3)),
        "cube": CUBE,
        "fortran": np.asfortranarray(CUBE),
        "unicode": np.asfortranarray([["Zürich", "𝛔"], ["", "TAC"]]),
        "bytes": np.array([b"MHD", b"A"]),
        "nanoseconds": np.array(["1969-12-31T23:59:59.5", "NaT"], "M8[ns]"),
        "months": np.array(["2019-02"], "M8[M]"),
        "latitude": np.array([51.1, 52], "f4"),
    }
    np.savez("stored.npz", **arrays)
    np.savez_compressed("deflated.npz", **arrays)
    np.save("fortran.npy", np.asfortranarray(CUBE))
    np.savez("pickled.npz", labels=np.array(["a", None], dtype=object))
    zipfile.ZIP64_LIMIT = 0  # type: ignore[misc]
    np.savez("zip64.npz", cube=CUBE)
    zipfile.ZIP64_LIMIT = (1 << 31) - 1  # type: ignore[misc]
    for form in ["csr", "csc", "coo"]:
        scipy.sparse.save_npz(f"{form}.npz", scipy.sparse.coo_array(SPARSE).asformat(form))


def observations(path: str, form: str) -> None:
    """The same content in each of netCDF's formats."""
    packing = {"zlib": True, "fletcher32": True} if form == "NETCDF4" else {}
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, length in [("time", None), ("region", 2), ("length", 6), ("side", 2)]:
            file.createDimension(name, length)

        def add(name: str, kind: str, axes: str, values: object, **attributes: object) -> None:
            fill = attributes.pop("fill", None)
            variable = file.createVariable(name, kind, axes.split(), fill_value=fill, **packing)
            variable.set_auto_maskandscale(False)
            variable.setncatts(attributes)
            variable[: np.shape(values)[0]] = values

        since = "hours since 2019-1-1 0:0:0 +01:00"
        add("time", "f8", "time", [1, 2.5, 25], units=since, bounds="edges")
        add("edges", "f8", "time side", [[1, 2], [2, 3], [24, 26]])
        add(
            "region",
            "S1",
            "region length",
            np.array([b"north ", b"south"]).view("S1").reshape(2, 6),
        )
        add("H", "f4", "time region", [[1, 2], [3, 4], [5, 6]], units="ppb")
        add("ch4", "i2", "time", [10, -999, 30], fill=-999, scale_factor=0.5, add_offset=1900.0)
        add("sd", "f4", "time", [1, -9.9, 9.96921e36], missing_value=np.float32(-9.9))
        add("count", "i1", "time", [1, -2, -1], fill=-1, _Unsigned="true")
        add("use", "i1", "time", [1, 0, 1], dtype="bool")
        add("julian", "f8", "side", [17067072, 0], units="hours since 1-1-1 00:00:0.0", fill=0)
        add("noleap", "i4", "side", [59, 365], units="days since 2020-01-01", calendar="noleap")


def hdf5_files() -> None:
    with netCDF4.Dataset("groups.nc", "w") as file:
        file.createDimension("site", 3)
        file.createVariable("site", str, "site")[:] = np.array(["MHD", "Zürich", ""], object)
        group = file.createGroup("run")
        group.createDimension("source", 3)
        group.createVariable("name", str, "source")[:] = np.array(["a", "b", "c"], object)
        partial = group.createVariable(
            "H", ">f8", ("site", "source"), chunksizes=(2, 2), zlib=True, endian="big"
        )
        partial.coordinates = "name"
        partial[:2, :] = [[1, 2, 3], [4, 5, 6]]
        group.createVariable("unwritten", "f4", "source")
    with h5py.File("chunks.h5", "w", libver="v110") as file:
        values = np.arange(7 * 5 * 3).reshape(7, 5, 3)
        file.create_dataset("cube", data=values, chunks=(3, 2, 2), compression="gzip")
        file["flags"] = [True, False]
    with h5py.File("old.h5", "w") as file:
        file.create_dataset("cube", data=CUBE, chunks=(1, 2, 4), compression="gzip", shuffle=True)
    with h5py.File("link.h5", "w") as file:
        file["cube"] = h5py.ExternalLink("old.h5", "cube")
    with h5py.File("external.h5", "w") as file:
        file.create_dataset("bytes", (4,), "u1", external=[("fortran.npy", 0, 4)])
    with h5py.File("virtual.h5", "w") as file:
        layout = h5py.VirtualLayout(CUBE.shape, "f8")
        layout[:] = h5py.VirtualSource("old.h5", "cube", CUBE.shape)
        file.create_virtual_dataset("cube", layout)
    with h5py.File("huge.h5", "w") as file:
        file.create_dataset("nothing", (10**6, 10**6), "f8", chunks=(100, 100))
    with h5py.File("bomb.h5", "w") as file:
        small = file.create_dataset("small", (4,), "f8", chunks=(4,), compression="gzip")
        small.id.write_direct_chunk((0,), zlib.compress(bytes(1 << 20)))


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    numpy_files()
    observations("cdf1.nc", "NETCDF3_CLASSIC")
    observations("cdf2.nc", "NETCDF3_64BIT_OFFSET")
    observations("cdf5.nc", "NETCDF3_64BIT_DATA")
    observations("netcdf4.nc", "NETCDF4")
    hdf5_files()
