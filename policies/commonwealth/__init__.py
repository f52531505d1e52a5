"""Commonwealth's formats for notes and candidates."""
