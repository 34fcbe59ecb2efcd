"""The diagnosis and tuning challenges. Their rules are in `course.challenge_rules`."""
