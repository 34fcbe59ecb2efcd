"""Student IDs, which compare equal whatever their letter case and spacing."""

import unicodedata


def normalise_id(student_id: str) -> str:
    """Return `student_id` in NFKC form, case-folded and without whitespace."""
    return "".join(unicodedata.normalize("NFKC", student_id).casefold().split())
