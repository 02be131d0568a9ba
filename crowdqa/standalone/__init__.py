"""Settings, URLs and the `crowdqa` command, for people with no Django project."""
