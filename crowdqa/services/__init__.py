"""Every change of state. Doors (admin, views, API, commands, jobs) call these."""
