"""The results of a filter, as numbers that can be compared between processes and releases."""

from typing import Any

from bridge import array, output, points_of
from numpy.typing import NDArray


def arrays_of(proxy: Any) -> dict[str, NDArray]:
    """The points, and the numeric point, cell and row arrays, of every port."""
    found = {}
    for port in range(proxy.GetClientSideObject().GetNumberOfOutputPorts()):
        data = output(proxy, port)
        if data.IsA("vtkPointSet") and data.GetNumberOfPoints():
            found[f"{port} Points"] = points_of(data)
        for kind in (data.POINT, data.CELL, data.ROW):
            attributes = data.GetAttributes(kind)
            for index in range(attributes.GetNumberOfArrays() if attributes else 0):
                if numbers := attributes.GetArray(index):
                    found[f"{port} {numbers.GetName()}"] = array(data, numbers.GetName())
    return found
