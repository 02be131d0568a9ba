"""The `crowdqa` command."""

import atexit
import gc
import os
import sys
import tempfile
from importlib import import_module

USAGE = """\
usage: crowdqa COMMAND [OPTIONS]        (crowdqa COMMAND --help has the options)

On files, with no database:
  inspect     the mapping that a file would be read with
  aggregate   the consensus of a file of labels
  errors      the labels that are likeliest wrong, given models' predictions
  rank        a leaderboard from comparisons of two items at a time
  shares      the true share of each label, from results and random checks
  replay      what routing would have bought from recorded labels
  score       each person's score on a test, with or without its key
  replay-test how well a few questions would have stood in for a whole test
  grade       learn from graded texts, and grade others
  embed       the vectors of some texts, for the learner
  classify    apply a saved model to new texts
  verify      recompute a certificate from its two files

The site, kept in CROWDQA_DATA_DIR (default ~/.crowdqa):
  demo        serve a throwaway project with a simulated crowd
  serve       migrate, then serve the site
  token       print a new API token for a user
  import      bring tasks, gold or labels into a project
  export      write a project's consensus, another table, or its archive
  restore     make a project from an archive
  refit       rebuild a project's model from its labels

Any manage.py command works too: `crowdqa help` lists them.
"""
_ON_FILES = (
    "inspect",
    "aggregate",
    "errors",
    "rank",
    "shares",
    "replay",
    "score",
    "replay-test",
    "grade",
    "embed",
    "classify",
    "verify",
)
# These commands are named with the prefix "crowdqa_", because they also appear in a host's
# manage.py.
_PREFIXED = ("token", "import", "export", "restore", "refit")
_COMPILING = "Compiling the model for this machine, which takes some seconds the first time."
_OBJECTS_BETWEEN_COLLECTIONS = 5_000_000
# These variables are cleared for a throwaway demo, to keep it away from a real site's servers.
_SERVERS = ("DATABASE_URL", "REDIS_URL", "CROWDQA_S3_BUCKET", "CROWDQA_S3_ENDPOINT")


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    atexit.register(gc.freeze)  # This spares Python a search of all its objects as it exits.
    try:
        if command in ("-h", "--help"):
            print(USAGE, end="")
        elif command in _ON_FILES:
            _on_files(command, arguments)
        elif command == "demo" and not os.environ.get("CROWDQA_DATA_DIR"):
            with tempfile.TemporaryDirectory(
                prefix="crowdqa-demo-", ignore_cleanup_errors=True
            ) as folder:
                os.environ.update(dict.fromkeys(_SERVERS, ""), CROWDQA_DATA_DIR=folder)
                _manage(command, arguments)
        else:
            _manage(f"crowdqa_{command}" if command in _PREFIXED else command, arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Redirect the output, or Python would
        # complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)


def _on_files(command: str, arguments: list[str]) -> None:
    # A file becomes millions of objects that stay in use. By default Python would search them for
    # garbage again and again.
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from inference.engine.jit import when_compiling

        from ..cli.files import note

        with when_compiling(lambda: note(_COMPILING)):
            import_module(f"crowdqa.cli.{command.replace('-', '_')}").main(arguments)
    finally:
        gc.set_threshold(*usual)


def _manage(command: str, arguments: list[str]) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqa.standalone.settings")
    from django.core.management import execute_from_command_line

    execute_from_command_line(["crowdqa", command, *arguments])
