"""Reading the tasks that a filter takes, in some order, a page at a time."""
