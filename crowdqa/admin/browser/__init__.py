"""The data browser, where requesters find tasks, look at them and act on them."""
