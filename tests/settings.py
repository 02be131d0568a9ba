"""The standalone site's settings, in a throwaway folder, with jobs run only when a test says."""

import atexit
import os
import shutil
import tempfile

from tests.stack.processes import free_port

POSTGRES_PORT = free_port() if os.environ.get("CROWDQA_TEST_POSTGRES") else None
_folder = tempfile.mkdtemp(prefix="crowdqa-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(
    CROWDQA_DATA_DIR=_folder,
    DATABASE_URL=f"postgres://crowdqa@127.0.0.1:{POSTGRES_PORT}/postgres" if POSTGRES_PORT else "",
    REDIS_URL="",
    CROWDQA_S3_BUCKET="",
    CROWDQA_S3_ENDPOINT="",
)

from crowdqa.standalone.settings import *  # noqa: E402, F403

CROWDQA = {"RUN_JOBS": False, "ENCODER": ""}
# Otherwise each test client would list all the static files before its first request.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
