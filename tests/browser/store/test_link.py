"""Settings in the URL's query."""

import re
from random import Random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from static_host import RUNTIME_FILES

from schedlab.validation import GUIDED_ALLOWANCE, GUIDED_PEAK, PATIENCE, InputError

FIELDS = {"peak": GUIDED_PEAK, "allowance": GUIDED_ALLOWANCE, "patience": PATIENCE}
MARKUP = '<img src=x onerror="document.title=1"></textarea>'
NUMBER_TOKENS = ["", "0", "1", "00", "100", "2", ".", ",", "-", "+", "e", "e-2"]
TOKENS = [*NUMBER_TOKENS, " ", "NaN", "%", "٣", MARKUP, "\0"]


def test_copied_link_restores_settings(lab, open_lab):
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.fill_field("Peak rate", "0,75")
    lab.get_field("Allowance").select_option("100")
    expect(lab.page).to_have_url(re.compile(r"\?peak=0\.75&allowance=100$"))
    lab.click_button("Copy link")
    second_tab = open_lab(lab.page.evaluate("navigator.clipboard.readText()") + "&seed=3")
    second_tab.run_comparison()
    second_tab.expect_text("comparison", "peak 0.75, allowance 100, stopping off, data seed 3")
    expect(second_tab.page.get_by_text("This draw was chosen")).to_be_hidden()


@pytest.mark.parametrize("seed", range(3))
def test_random_query_is_validated_as_in_python(open_lab, cold_host, seed):
    cold_host.stalled = RUNTIME_FILES["worker"]  # the page must validate without Python
    lab, random = open_lab(cold_host.blank_url), Random(seed)
    banners = lab.get_slot("banners")
    for _ in range(12):
        query = {name: "".join(random.choices(TOKENS, k=random.randint(1, 3))) for name in FIELDS}
        extra_query = {"__proto__": "x", "utm_source": "x", "c1": "7"}
        lab.page.goto(f"{cold_host.url}?{urlencode(query | extra_query)}")
        expect(banners).to_contain_text("c1=7")
        banner_text = banners.text_content()
        assert not re.search("proto|utm", banner_text)
        for name, field in FIELDS.items():
            try:
                expected, is_ignored = field.validate(query[name]), False
            except InputError:
                expected, is_ignored = field.default, True
            assert float(lab.get_field(field.label).input_value()) == expected, query
            assert (f"{name}=" in banner_text) == is_ignored, query
        expect(banners.locator("img")).to_have_count(0)
