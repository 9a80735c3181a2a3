"""The server-manager XML: tooltips, the inputs that the menu accepts, and no Qt."""

import os
import re
import subprocess
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest
from paraview import make_name_valid, servermanager, simple
from player import BUILD, FILTERS

INPUTS = {
    "image": simple.Wavelet,
    "image without arrays": lambda: simple.PassArrays(simple.Wavelet(), PointDataArrays=[]),
    "surface": simple.Sphere,
    "mesh": lambda: simple.Tetrahedralize(simple.Wavelet()),
    "blocks": lambda: simple.GroupDatasets(Input=[simple.Sphere(), simple.Box()]),
    "table": lambda: simple.Histogram(simple.Wavelet(), SelectInputArray="RTData"),
    "tree": simple.HyperTreeGridRandom,
}
REFUSED = {
    "BoxIntersections": set(),
    "DimensionAwareRidges": {"image without arrays", "table"},
    "SkeletonTree": {"image", "image without arrays", "table", "tree"},
}


def description(name):
    return parse(BUILD / "Plugins" / f"{name}.xml").find(".//SourceProxy")


def properties(name):
    return [each for each in description(name) if each.tag.endswith("Property")]


def is_number(setting):
    return setting.tag in ("IntVectorProperty", "DoubleVectorProperty") and not any(
        each.tag in ("BooleanDomain", "EnumerationDomain") for each in setting
    )


@pytest.mark.parametrize("name", FILTERS)
def test_every_property_has_a_tooltip_and_every_number_its_unit(name):
    for setting in properties(name):
        tooltip = " ".join(setting.findtext("Documentation", "").split())
        assert tooltip.endswith("."), setting.get("name")
        assert not is_number(setting) or re.search(r"\. Unit: \w", tooltip), setting.get("name")


@pytest.mark.parametrize("name", FILTERS)
def test_a_label_gives_python_the_name_of_its_property(name):
    for each in [description(name), *properties(name)]:
        assert make_name_valid(each.get("label", each.get("name"))) == each.get("name")


@pytest.mark.parametrize("name", FILTERS)
def test_a_decorator_names_a_property_of_its_filter(name):
    """ParaView ignores one that does not, without a word."""
    used = description(name).findall(".//PropertyWidgetDecorator[@property]")
    assert {each.get("property") for each in used} <= {
        each.get("name") for each in properties(name)
    }


def test_the_menu_greys_a_filter_out_on_the_wrong_input():
    inputs = {kind: make() for kind, make in INPUTS.items()}
    for name in FILTERS:
        port = servermanager.ProxyManager().GetPrototypeProxy("filters", name).GetProperty("Input")
        refused = set()
        for kind, given in inputs.items():
            given.UpdatePipeline()
            port.AddUncheckedInputConnection(given.SMProxy, 0)
            if not port.IsInDomains():
                refused.add(kind)
            port.RemoveAllUncheckedProxies()
        assert refused == REFUSED.get(name, {"table"}), name


def test_the_plugin_needs_no_qt():
    """A cluster's pvserver has none."""
    plugin = Path(os.environ["PV_PLUGIN_PATH"]) / "Arete.so"
    libraries = subprocess.check_output(["ldd", plugin], text=True)
    assert "libvtkAreteFilters" in libraries
    assert "libQt" not in libraries
