import panel as pn
import pytest

from bkapp.pages import SLUGS, load
from bkcore import InputError
from bkcore.settings.band import BandSettings, ExploreSettings
from bkcore.settings.tomography import TomographySettings


@pytest.mark.parametrize("slug", SLUGS)
def test_panel_makes_a_live_widget_of_every_setting(slug):
    settings = load(slug).settings()
    widgets = pn.Param(settings, show_name=False).layout
    assert [widget.label for widget in widgets] == [field.label for field in settings.fields().values()]
    assert not any(widget.disabled for widget in widgets)


def test_a_widget_changes_its_settings_and_no_copy():
    settings = TomographySettings(stations=8)
    copy = settings.replace()
    pn.widgets.IntSlider.from_param(settings.param.stations).value = 4
    assert (settings, copy) == (TomographySettings(stations=4), TomographySettings(stations=8))
    assert TomographySettings().stations == 16


@pytest.mark.parametrize(
    ("name", "value"), [("stations", 33), ("block", 3), ("cell", "1" * 51), ("sigma", None)]
)
def test_bounds_hold_in_the_constructor_and_afterwards(name, value):
    with pytest.raises(InputError, match=name):
        TomographySettings(**{name: value})
    with pytest.raises(ValueError, match=name):
        setattr(TomographySettings(), name, value)


def test_the_constructor_takes_order_names_and_text():
    assert BandSettings("v1=v2", "w", epsilon="1e-3") == BandSettings(
        parametrisation="w", constraint="v1=v2", epsilon=0.001
    )
    assert len({BandSettings(), BandSettings(seed="1"), ExploreSettings()}) == 2
    with pytest.raises(TypeError, match="constraint"):
        BandSettings(colour="red")
