"""The estimators that the book teaches."""
