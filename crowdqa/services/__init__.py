"""The services, which make every change of state.

The admin, the views, the API, the commands and the jobs all call them.
"""
