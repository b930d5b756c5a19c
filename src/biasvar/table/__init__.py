"""From a file as someone saved it to a problem that `diagnose` can take.

`rows` gets the cells out of the file, `layout` finds the table among them, `columns` gives each
column a type, and `problem` decides the task, the features, the splits and the model.
"""
