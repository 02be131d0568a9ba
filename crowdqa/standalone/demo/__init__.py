"""The projects of `crowdqa demo`. Their data is made up, and everyone in them is simulated."""
