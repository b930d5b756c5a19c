"""Splits, fits and scores for everything that users call. Nothing here is public."""
