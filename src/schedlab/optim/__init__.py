"""The update rule, optimisers, schedules, line searches and early stopping. No dependencies."""
