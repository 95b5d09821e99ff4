"""VisualClaw's evolver, which writes new skills from wrong answers."""
