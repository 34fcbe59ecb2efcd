from support import ROOT

ALL_RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
# Hidden chapters are excluded, which saves a quarter of the time.
RUN_AXE = """async (runOnly) => {
    const context = { exclude: [".chapter:not(.current)"] };
    const options = { runOnly, resultTypes: ["violations"], iframes: false };
    const { violations } = await axe.run(context, options);
    return violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html.slice(0, 160))]);
}"""


def find_violations(page, rules=ALL_RULES):
    """Return the violations of axe's `rules` on `page`, as [rule ID, elements' HTML] pairs."""
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
    return page.evaluate(RUN_AXE, rules)
