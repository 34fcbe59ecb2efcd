"""Measurements of runs: spectrum, sharpness, sweeps, the range test, ranking and prediction."""
