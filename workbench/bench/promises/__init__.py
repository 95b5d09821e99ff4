"""The model-based test of three promises: no leak, no return of what was erased, no other loss."""
