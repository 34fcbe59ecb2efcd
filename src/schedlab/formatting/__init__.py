"""Text, tables, code and markup for the page, the command line and reports."""
