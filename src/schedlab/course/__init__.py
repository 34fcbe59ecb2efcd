"""Course content and configuration: lab.toml, tasks, exercises, figures and the challenge."""
