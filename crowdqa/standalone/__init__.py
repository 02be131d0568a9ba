"""The settings, URLs and `crowdqa` command for running the site without a Django project."""
