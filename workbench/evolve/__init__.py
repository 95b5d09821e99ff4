"""`saccade evolve`: ViewCraft's evolver, run on a task's files."""
