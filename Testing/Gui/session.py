"""What the tests call in the GUI's Python Shell."""

from pathlib import Path
from typing import Any

import numpy as np
from paraview import servermanager, simple, smtrace
from results import arrays_of


def save(stem: str) -> None:
    """Ends the trace, and writes it, the state and the active filter's arrays."""
    Path(f"{stem}.py").write_text(smtrace.stop_trace())
    simple.SaveState(f"{stem}.pvsm")
    saved: dict[str, Any] = arrays_of(simple.GetActiveSource())
    np.savez(f"{stem}.npz", **saved)


def save_picture(path: str) -> None:
    simple.SaveScreenshot(path, ImageResolution=[300, 300])


def clear() -> None:
    """Faster than Reset Session, which takes seconds."""
    for _, proxy in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(proxy)
    for group in ("scalar_bars", "lookup_tables"):
        for proxy in servermanager.ProxyManager().GetProxiesInGroup(group).values():
            simple.Delete(proxy)
    view = simple.GetActiveView()
    view.CameraPosition, view.CameraFocalPoint, view.CameraViewUp = [0, 0, 1], [0, 0, 0], [0, 1, 0]
