"""Turn a table into tasks and labels, by working out what its rows and columns hold."""
