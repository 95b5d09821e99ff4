"""The routes under /v1/, which need the token of a pair of glasses or of a program."""
