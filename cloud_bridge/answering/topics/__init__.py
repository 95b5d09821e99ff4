"""The answer to each topic of question: by a specialist where one is exact, or else a model."""
