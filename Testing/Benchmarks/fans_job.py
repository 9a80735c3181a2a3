"""The periodic stiffness of a porous solid by FANS, in one process and without a launcher."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# From Mandel's 11 22 33 12 13 23 to XX YY ZZ XY YZ XZ.
ORDER = [0, 1, 2, 3, 5, 4]
WEIGHTS = np.sqrt([1, 1, 1, 2, 2, 2])


def find(build: Path) -> Path | None:
    found = shutil.which("FANS", path=f"{build}/fans/bin:{os.environ['PATH']}")
    return Path(found) if found else None


def run(program: Path, *arguments: str, folder: Path) -> str:
    alone = {"OMPI_MCA_ess_singleton_isolated": "1", "OMP_NUM_THREADS": "1"}
    environment = {key: os.environ[key] for key in ("PATH", "HOME")} | alone
    return subprocess.check_output([program, *arguments], cwd=folder, env=environment, text=True)


def write_solid(program: Path, solid: NDArray, folder: Path) -> None:
    solid.astype(np.uint16).tofile(folder / "solid.bin")
    (folder / "solid.h5").unlink(missing_ok=True)
    sizes = ",".join(map(str, solid.shape))
    layout = ["-dims", sizes, "-path", "solid", "-type", "UIN", "-size", "16"]
    run(program.with_name("h5import"), "solid.bin", *layout, "-o", "solid.h5", folder=folder)


def solve(
    program: Path, solid: NDArray, tolerance: float, folder: Path, strains: int
) -> tuple[NDArray, float, int]:
    """The first rows of the stiffness for a modulus of 1 and a ratio of 0.3, the seconds of the
    iterations alone, and their number."""
    write_solid(program, solid, folder)
    moduli = {"bulk_modulus": [0, 1 / 1.2], "shear_modulus": [0, 1 / 2.6]}
    job = {
        "microstructure": {"filepath": "solid.h5", "datasetname": "/solid", "L": solid.shape[::-1]},
        "problem_type": "mechanical",
        "materials": [
            {"phases": [0, 1], "matmodel": "LinearElasticIsotropic", "material_properties": moduli}
        ],
        "FE_type": "HEX8",
        "method": "cg",
        "error_parameters": {"measure": "L2", "type": "relative", "tolerance": tolerance},
        "n_it": 5000,
        "macroscale_loading": [[row] for row in (np.eye(6)[ORDER] / WEIGHTS)[:strains].tolist()],
        "results": ["stress_average"],
    }
    (folder / "job.json").write_text(json.dumps(job))
    printed = run(program, "job.json", "results.h5", folder=folder)
    rows = np.array([row.split() for row in re.findall(r"Stress \.\. \((.*)\)", printed)], float)
    seconds = sum(map(float, re.findall(r"Total Time \.+ +(\S+)", printed)))
    return (rows / WEIGHTS)[:, ORDER], seconds, len(re.findall(r"^it ", printed, re.MULTILINE))
