"""The spoken form: text rewritten so that a voice says what a reader would understand."""
