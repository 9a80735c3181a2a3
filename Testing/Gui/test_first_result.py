"""From a part to its stress in the real GUI, with no click on an eye or a colour."""

import numpy as np
import pytest
from bridge import array, output
from paraview import simple
from player import BUILD, PANEL, PROPERTIES, WINDOW, event, play, python

FOLDER = BUILD / "Testing" / "Gui" / "FirstResult"
PARTS = {
    "surface": "Box(XLength=20, YLength=4, ZLength=4, Center=[110, 52, 32])",
    "scan": "session.scan_of_a_bar()",
}


def apply():
    return event(f"{PROPERTIES}/Accept", "activate")


def from_menu(name, **choices):
    yield event(f"{WINDOW}/menubar", "activate", "menuFilters")
    yield event(f"{WINDOW}/menubar/menuFilters/Arete", "activate", name)
    for widget, choice in choices.items():
        yield event(f"{PANEL}/{widget}/ComboBox", "activated", choice)


def events(kind):
    def look(step):
        path = str(FOLDER / f"{kind}_{step}.png")
        return python(f"session.look_from_the_side(); session.save_picture({path!r})")

    yield python(f"part = {PARTS[kind]}; Show(part)")
    yield from from_menu("BoundaryCondition")
    yield from [apply(), look("held")]
    yield from from_menu("BoundaryCondition", Type="Force", Side="X Max")
    yield event(f"{PANEL}/Vector/DoubleLineEdit2", "set_string", "-100")
    yield from [apply(), look("loaded")]
    yield python(f"session.save_widgets({str(FOLDER / f'{kind}_menu')!r}, GetActiveSource())")
    yield from from_menu("ElasticDeformation", Material="Steel")
    yield from [apply(), look("solved")]
    yield event(f"{PANEL}/ExaggerateDisplacement/CheckBox", "set_boolean", "true")
    yield from [apply(), look("exaggerated")]
    yield python(
        f"session.save_widgets({str(FOLDER / f'{kind}_script')!r}, BoundaryCondition(part))"
    )
    yield python("session.clear()")


@pytest.fixture(scope="module", autouse=True)
def _session():
    play([each for kind in PARTS for each in events(kind)], FOLDER)


def picture(kind, step):
    """By row from the bottom, column and colour, on black."""
    data = output(simple.PNGSeriesReader(FileNames=[str(FOLDER / f"{kind}_{step}.png")]))
    return array(data, "PNGImage").reshape(300, 300, -1)[..., :3].astype(int)


def columns_where(channel, colors):
    others = np.delete(colors, channel, axis=2).max(axis=2)
    return np.nonzero(colors[..., channel] > others + 60)[1]


@pytest.mark.parametrize("kind", PARTS)
def test_each_condition_adds_its_colour_to_the_view(kind):
    held, loaded = picture(kind, "held"), picture(kind, "loaded")
    assert len(columns_where(0, held)) == 0
    for colors in (held, loaded):
        assert len(columns_where(2, colors)) > 30
        assert columns_where(2, colors).max() < 100
    assert len(columns_where(0, loaded)) > 30
    assert columns_where(0, loaded).min() > 200


@pytest.mark.parametrize("kind", PARTS)
def test_the_solid_is_red_at_the_clamp_and_one_checkbox_bends_it(kind):
    solved, bent = picture(kind, "solved")[:, :240], picture(kind, "exaggerated")[:, :240]
    assert np.median(columns_where(0, solved[120:190])) < 100
    assert np.median(columns_where(2, solved[110:190])) > 150
    # Ten pixels are one unit: the bar is 4 high, and its tip sinks by about 2.
    before, after = (np.nonzero(each[110:190, 235].any(axis=1))[0] for each in (solved, bent))
    assert len(before) == pytest.approx(40, abs=2)
    assert before.mean() - after.mean() == pytest.approx(19, abs=3)


@pytest.mark.parametrize("kind", PARTS)
def test_widgets_start_on_the_part_unless_a_script_makes_them(kind):
    point, corner, lengths = np.load(FOLDER / f"{kind}_menu.npy")
    assert point == pytest.approx([110, 52, 34], abs=1.6)
    assert corner + lengths / 2 == pytest.approx([110, 52, 32])
    assert lengths == pytest.approx([20, 4, 4] if kind == "surface" else [19, 7, 7])
    assert np.load(FOLDER / f"{kind}_script.npy").tolist() == [[0, 0, 0], [0, 0, 0], [1, 1, 1]]
