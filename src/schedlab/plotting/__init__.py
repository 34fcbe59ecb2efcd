"""Reports and notebook plots, with matplotlib."""
