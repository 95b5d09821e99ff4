"""ViewCraft's evolver, run on a task's files by `saccade evolve`."""
