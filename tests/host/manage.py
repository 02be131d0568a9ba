"""Somebody else's project, which tests/live/test_host.py copies out and plugs crowdqa into."""

import sys

from django.core.management import execute_from_command_line

execute_from_command_line(sys.argv)
