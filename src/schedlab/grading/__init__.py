"""Grade a class: from the export of a learning management system (LMS) to marks and feedback."""
