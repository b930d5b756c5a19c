"""From a file as someone saved it to a `Table`, which holds the arguments for `diagnose`.

`files` gets the cells out of the file, `layout` finds the grid among them, `columns` gives each
column a type, and `dataset` decides the task, the features, the splits and the model.
"""
