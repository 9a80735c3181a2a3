"""Closed surfaces with default settings, beside Gmsh and CalculiX."""

import contextlib
import os
from functools import partial
from pathlib import Path
from statistics import median

import references
from comparison import deformed, figures, loaded, reference, rungs
from parts import PARTS, Part
from timing import repeats, sized, time_filter

# How far the last two rungs of the references may differ.
CERTAINTY = (0.005, 0.02)


def peer_seconds(part: Part, limits: tuple[float, ...]) -> float:
    """The faster of the two coarsest rungs from which on all are within the limits. A coarser one
    may be right by chance, and a finer one easier to mesh."""
    good: list[float] = []
    for fineness, found in reversed(rungs(part).items()):
        if any(
            abs(e) > most for e, most in zip(found.errors(reference(part)), limits, strict=True)
        ):
            break
        good.append(fineness)
    seconds: list[float] = []
    for fineness in sized(good[::-1], [min(rungs(part))]):
        # Gmsh does not always give the mesh that the rung was judged on.
        with contextlib.suppress(references.InvalidMesh):
            seconds.append(references.solve(part, fineness, os.cpu_count() or 1).seconds)
        if len(seconds) == 2:
            break
    return min(seconds)


def beside_gmsh_and_calculix(scratch: Path) -> None:
    print(
        "\nSeconds and MB, then the peers' seconds and the ratio: at equal error, at 3 % and 10 %"
    )
    for part in sized(PARTS, PARTS[:1]):
        make = partial(deformed, part, loaded(part, scratch))
        runs = [time_filter(make, "OpenMP") for _ in repeats(3)]
        seconds, errors = (
            median(run.seconds for run in runs),
            figures(make()).errors(reference(part)),
        )
        equal = tuple(max(abs(e), least) for e, least in zip(errors, CERTAINTY, strict=True))
        peers = (peer_seconds(part, limits) for limits in (equal, (0.03, 0.1)))
        print(
            f"  {part.name:16} {seconds:6.2f} {max(run.megabytes for run in runs):6.0f}",
            *(f"{peer:7.2f} {peer / seconds:5.1f}x" for peer in peers),
            flush=True,
        )


STUDIES = {"elasticity-parts": beside_gmsh_and_calculix}
