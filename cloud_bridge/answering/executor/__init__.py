"""The executor, which answers through a skill's views and lets the model ask for more."""
