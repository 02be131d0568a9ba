"""Where a requester starts: the list of projects, and the page that makes a new one."""
