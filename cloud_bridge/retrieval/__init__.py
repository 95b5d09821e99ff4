"""The choice of keyframes, memories and skills for a question, and the index behind it."""
