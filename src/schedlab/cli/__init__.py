"""The `schedlab` command. Each subcommand is the `main` of the module with its name."""
