"""The coding exercises, and the execution and checking of a learner's code."""
