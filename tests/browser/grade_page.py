"""The page object for the Grade page."""

from lab_page import LabPage
from playwright.sync_api import expect


class GradePage(LabPage):
    def get_field(self, label, slot=None):
        return self.page.get_by_label(label, exact=True)

    def get_student_row(self, name):
        feedback_button = self.get_button(f"View feedback for {name}")
        return self.get_slot("class").get_by_role("row").filter(has=feedback_button)

    def upload_inputs(self, submissions, roster=None, config=None):
        paths = {
            "Add submissions": submissions,
            "Choose the roster": roster,
            "Choose lab.toml": config,
        }
        for label, path in paths.items():
            if path:
                self.get_field(label).set_input_files(path)
                expect(self.get_button(f"Remove {path.name}")).to_be_visible()

    def grade_class(self):
        self.click_button("Grade")
        expect(self.get_field("Points")).to_be_visible()

    def enter_mark(self, keys, expected_text):
        """Type `keys` and Enter into Points, and wait for `expected_text` in the marking panel."""
        self.get_field("Points").focus()
        self.page.keyboard.type(f"{keys}\n")
        self.expect_text("marking", expected_text)

    def download_result(self, file_name):
        return self.download_file(f"Download {file_name}").path().read_bytes()
