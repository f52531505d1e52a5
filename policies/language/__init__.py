"""Reading a sentence: its words, its dates and how it is put."""
