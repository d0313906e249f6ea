import pytest

from bkapp.pages import SLUGS


@pytest.mark.parametrize("slug", SLUGS)
def test_each_page_opens_on_a_picture_and_fits_a_phone(visit, slug):
    page = visit(slug, width=390, dark=True)
    assert not page.notices()
    assert page.tab.evaluate("() => document.documentElement.scrollWidth") <= 390
    page.tab.locator(".chart:visible").first.scroll_into_view_if_needed()
    page.tab.locator(".chart:visible canvas").first.wait_for(state="attached")
    assert "Loading" not in page.tab.locator(".chart:visible .plot").first.get_attribute("aria-label")
    assert page.share().endswith(f"/{slug}")  # no widget has made a change of its own
    ids = page.tab.evaluate("() => [...document.querySelectorAll('[id]')].map((node) => node.id)")
    assert len(ids) == len(set(ids))


def test_the_overview_opens_with_the_paradox_and_a_link_to_each_page(visit):
    tab = visit("").tab
    assert [text.split("= ")[1] for text in tab.locator("figcaption").all_text_contents()] == [
        "1.75 km/s",
        "1.95 km/s",
        "1.64 km/s",
    ]
    assert (
        tab.locator(".cards a").evaluate_all("links => links.map(link => link.getAttribute('href'))") == SLUGS
    )
