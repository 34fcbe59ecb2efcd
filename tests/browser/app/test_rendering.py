"""Views survive a browser's translator, and their own exceptions."""

from polling import wait_until

# Like a browser's translator, replaces every present and future text node by <font> elements.
TRANSLATE = """() => {
    const translate = () => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), nodes = [];
        while (walker.nextNode()) nodes.push(walker.currentNode);
        for (const node of nodes) {
            if (!node.data.trim() || node.parentElement.closest("font, .editor")) continue;
            const outer = document.createElement("font");
            outer.appendChild(document.createElement("font")).textContent = node.data;
            node.replaceWith(outer);
        }
    };
    translate();
    new MutationObserver(translate).observe(document.body, { childList: true, subtree: true });
}"""
# The slot, a field's label and new value, the button to click, and the text that follows.
EDITS = [
    ("comparison", "Peak rate", "0.02", "Run comparison", "Comparison 2"),
    ("fit", "Check", "3", None, ""),
    ("plans", "Peak rate", "0.5", None, ""),
    ("stepper", "Patience", "2", "To next check", "At update 5"),
    ("stability", "Peak rate", "2", None, ""),
    ("rate-map", "Patience", "4", None, ""),
    ("draws", "Peak rate", "0.01", None, ""),
    ("search-viewer", "Starting rate", "3", "All trials", ""),
    ("surfaces", "Start a", "4", None, ""),
    ("search-comparison", "Peak rate", "0.3", None, ""),
    ("live", "Peak rate", "1.3", None, ""),
    ("selection", "Check", "2", "Select this checkpoint", "Selected:"),
]


def wait_for_equal_text(*locators):
    def get_texts():
        return {locator.text_content() for locator in locators}

    wait_until(lambda: len(get_texts()) == 1, get_texts)


def test_translated_page_matches_original(lab, open_lab, cold_host):
    translated = open_lab(cold_host.url)
    for tab in (lab, translated):
        tab.run_comparison()
    translated.page.evaluate(TRANSLATE)
    for slot, label, value, button_name, expected_text in EDITS:
        for tab in (lab, translated):
            tab.show_slot(slot)
            tab.get_slot(slot).locator(".chart").first.wait_for()
            tab.fill_field(label, value, slot)
            if button_name:
                tab.click_button(button_name, slot)
        lab.expect_text(slot, expected_text)
        if slot != "selection":
            lab.wait_for_result(slot)
        wait_for_equal_text(lab.get_slot(slot), translated.get_slot(slot))
        assert translated.get_slot(slot).locator("font").count() > 0


def test_render_error_is_shown_and_retry_recovers(open_warm_lab):
    lab = open_warm_lab(allow_errors=True)
    lab.run_comparison()
    lab.page.evaluate(
        "() => { window.log = Math.log; Math.log = () => { throw Error('no logs'); }; }"
    )
    lab.fill_field("Peak rate", "0.4")
    lab.expect_text("comparison", "This part of the page failed (Error: no logs)")
    lab.page.evaluate("() => { Math.log = window.log; }")
    lab.click_button("Retry", "comparison")
    lab.expect_text("comparison", "Comparison 1")
