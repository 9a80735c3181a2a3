"""Runs every pipeline that suits a file, or the examples, and writes pictures and VTK files."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bridge
import numpy as np
import pipelines
from examples import EXAMPLES
from paraview import simple
from pictures import Picture

Job = Callable[[Picture], pipelines.Outcome]
EXTENSIONS = {
    "vtkPolyData": "vtp",
    "vtkImageData": "vti",
    "vtkStructuredGrid": "vts",
    "vtkRectilinearGrid": "vtr",
}


def read(path: Path) -> Any:
    if not path.is_file():
        sys.exit(f"arete: there is no file {path}. Check the path.")
    # ParaView would give pictures to GDAL, which reads one page of a stack.
    suffix = path.suffix.lower()
    if suffix in (".tif", ".tiff"):
        return simple.TIFFReader(FileName=str(path))
    if suffix in (".png", ".jpg", ".jpeg"):
        return (simple.PNGSeriesReader if suffix == ".png" else simple.JPEGSeriesReader)(
            FileNames=[str(path)]
        )
    try:
        return simple.OpenDataFile(str(path))
    except RuntimeError:
        sys.exit(f"arete: ParaView has no reader for {path}. Convert it to a format that it opens.")


def is_closed(source: Any) -> bool:
    data = bridge.output(simple.Triangulate(source))
    triangles = np.unique(bridge.points_of(data), axis=0, return_inverse=True)[1][
        bridge.triangles_of(data)
    ]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    ends = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)]), axis=0)
    uses = np.unique(ends[0] << 32 | ends[1], return_counts=True)[1]
    return len(uses) > 0 and not (uses == 1).any()


def jobs_for(source: Any, valleys: bool) -> dict[str, Job]:
    data = bridge.output(source)
    if data.IsA("vtkCompositeDataSet"):
        return jobs_for(simple.MergeBlocks(source), valleys)
    if not data.IsA("vtkDataSet") or data.GetNumberOfPoints() == 0:
        sys.exit("arete: the file holds no image, mesh or points. Check that it opens in ParaView.")
    jobs: dict[str, Job] = {}
    if data.IsA("vtkImageData"):
        jobs["ridges"] = partial(
            pipelines.ridges, source, Feature="Valleys" if valleys else "Ridges"
        )
        if data.GetDataDimension() == 3:
            jobs["medial_axis"] = partial(pipelines.medial_axis, source)
            jobs["elasticity"] = partial(pipelines.compression, source)
        return jobs
    surface = source if data.IsA("vtkPolyData") else simple.ExtractSurface(source)
    faces = bridge.output(surface)
    if faces.GetNumberOfPolys() + faces.GetNumberOfStrips() > 0:
        jobs["parameterization"] = partial(pipelines.parameterization, surface)
        jobs["meshes"] = partial(pipelines.meshes, surface)
    if is_closed(surface):
        jobs["medial_axis"] = partial(pipelines.medial_axis, surface)
        jobs["elasticity"] = partial(pipelines.bending, surface)
    return jobs | {"boxes": partial(pipelines.boxes, source)}


def run(job: Job, stem: Path) -> bool:
    picture = Picture()
    outcome = job(picture)
    result = bridge.output(outcome.proxy)
    print(f"{stem.name}: {outcome.summary}", flush=True)
    if result.GetNumberOfPoints() == 0:
        return result.GetFieldData().HasArray("Seconds")
    extension = next((value for kind, value in EXTENSIONS.items() if result.IsA(kind)), "vtu")
    # Debian's ParaView cannot read its own default, appended data.
    simple.SaveData(f"{stem}.{extension}", outcome.proxy, DataMode="Binary", CompressorType="LZ4")
    picture.save(Path(f"{stem}.png"), outcome.eye, outcome.up)
    print(f"  {stem}.png\n  {stem}.{extension}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./arete demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="anything that ParaView opens")
    parser.add_argument("--output", type=Path, default=Path("demo"), help="the folder (./demo)")
    parser.add_argument("--valleys", action="store_true", help="dark features instead of bright")
    arguments = parser.parse_args()
    if not hasattr(simple, "DimensionAwareRidges"):
        sys.exit("arete: the plugin is not loaded. Put its folder on PV_PLUGIN_PATH.")
    jobs = jobs_for(read(arguments.file), arguments.valleys) if arguments.file else EXAMPLES
    prefix = f"{arguments.file.stem}-" if arguments.file else ""
    arguments.output.mkdir(parents=True, exist_ok=True)
    succeeded = [run(job, arguments.output / f"{prefix}{name}") for name, job in jobs.items()]
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
