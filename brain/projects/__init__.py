"""What is stored about projects, for the rest of the brain to look up.

`directory` finds the projects that a reader may know of, `registry` writes their rows,
`attribution` works out which passages count for them, and `belongings` selects what is theirs.
The use cases by which people change them are in `brain.organize`.
"""
