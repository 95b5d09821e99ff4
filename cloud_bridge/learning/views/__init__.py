"""ViewCraft's evolver, which changes what a skill shows the model and how it is to be read."""
