"""From the log of one training run to what it shows.

`forms`, `files` and `reading` bring any log into one table, `names` says what each column holds,
`metrics` pairs training with validation, `verdict` judges a pair, and `procedure` joins them.
"""
