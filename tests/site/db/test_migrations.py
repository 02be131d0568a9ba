from django.apps import apps
from django.db.migrations.autodetector import MigrationAutodetector
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState


def test_an_upgraded_site_gets_the_same_tables_as_a_new_one():
    """`makemigrations --check` sees only the squashed migration, which new sites apply."""
    steps = MigrationLoader(None, replace_migrations=False)
    [last] = (key for key in steps.graph.leaf_nodes("crowdqa") if "squashed" not in key[1])
    others = [key for key in steps.graph.leaf_nodes() if key[0] != "crowdqa"]
    upgraded = steps.project_state([last, *others])
    changes = MigrationAutodetector(upgraded, ProjectState.from_apps(apps)).changes(steps.graph)
    assert {app: migrations[0].operations for app, migrations in changes.items()} == {}
