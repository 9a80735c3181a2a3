"""As much of paraview.simple as the tests of awkward inputs need, over a plain VTK."""

import re
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from arete import vtkAreteFilters
from vtkmodules.vtkCommonExecutionModel import vtkTrivialProducer

PLUGINS = Path(__file__).resolve().parents[3] / "Plugins"


class Proxy:
    def __init__(self, algorithm: Any) -> None:
        self.algorithm = algorithm
        self.updated = False

    def GetClientSideObject(self) -> Any:
        return self.algorithm

    def UpdatePipeline(self) -> None:
        if not self.updated:
            self.algorithm.Update()
        self.updated = True


def TrivialProducer() -> Proxy:
    return Proxy(vtkTrivialProducer())


def GetSources() -> dict[Any, Proxy]:
    return {}


def set_property(algorithm: Any, description: ElementTree.Element, value: Any) -> None:
    command = getattr(algorithm, description.attrib["command"])
    if isinstance(value, Proxy):
        command(1, value.algorithm.GetOutputPort())
    elif description.get("command") == "SetInputArrayToProcess":
        index = int(description.get("default_values", "0").split(";")[0])
        command(index, 0, 0, ["POINTS", "CELLS"].index(value[0]), value[1])
    elif isinstance(value, str):
        entries = {entry.get("text"): entry.attrib["value"] for entry in description.iter("Entry")}
        command(int(entries[value]))
    else:
        command(value)


def with_parts(path: Path) -> str:
    """Pastes in each @NAME@, as Plugins/CMakeLists.txt does."""
    return re.sub(
        r"@(?!Automatic@)(\w+)@",
        lambda part: with_parts(next(PLUGINS.glob(f"*/{part[1]}.xml"))),
        path.read_text(),
    )


def make_filter(name: str, given: Proxy, **properties: Any) -> Proxy:
    algorithm = getattr(vtkAreteFilters, f"vtkArete{name}")()
    algorithm.SetInputConnection(given.algorithm.GetOutputPort())
    proxy = ElementTree.fromstring(with_parts(PLUGINS / f"{name}.xml"))
    for key, value in properties.items():
        (description,) = proxy.findall(f".//SourceProxy/*[@name='{key}']")
        set_property(algorithm, description, value)
    return Proxy(algorithm)


def __getattr__(name: str) -> Any:
    if not (PLUGINS / f"{name}.xml").exists():
        raise AttributeError(name)
    return partial(make_filter, name)
