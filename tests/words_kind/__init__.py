"""A toy kind of question, in a folder like any other kind. A worker marks words of the text."""
