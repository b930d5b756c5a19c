"""Python runs this at the start of each kernel, and of each worker that a cell starts."""

from bookkit.run import tracking

tracking.start()
