"""Answers to questions about read text, such as a total or an expiry date, with no model."""
