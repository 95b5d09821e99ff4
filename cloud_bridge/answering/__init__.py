"""The making of an answer: its prompt, the executor's calls, and the filters on its text."""
