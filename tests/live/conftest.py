import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live.people import log_in, open_page
from tests.stack.servers import Postgres, find
from tests.stack.site import Site
from tests.stack.wheel import Installation

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need the costly fixtures, so that only one part of CI starts them."""
    for item in items:
        site = item.callspec.params.get("site") if hasattr(item, "callspec") else None
        if "celery_site" in (site, *item.fixturenames):
            item.add_marker("celery_site")
        elif {"postgres", "installed"} & set(item.fixturenames):
            item.add_marker("servers")


@pytest.fixture(scope="session")
def postgres(needs_programs):
    with needs_programs():
        server = Postgres()
    yield server
    server.close()


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("embedded")) as site:
        yield site


@pytest.fixture(scope="session")
def celery_site(tmp_path_factory, postgres, needs_programs):
    with needs_programs():
        site = Site(tmp_path_factory.mktemp("celery"), postgres, gunicorn=True, WEB_CONCURRENCY="2")
    with site:
        yield site


@pytest.fixture(params=["embedded", "celery_site"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def slug(request):
    return (
        request.node.originalname.removeprefix("test_")[:60]
        + f"-{abs(hash(request.node.name)) % 10**6}"
    )


# Not for the session: Playwright's event loop would make Django refuse queries in later tests.
@pytest.fixture(scope="module")
def browser(needs_programs):
    with needs_programs():
        # This is Chromium without its windows and toolbars, which takes far less processor time.
        path = shutil.which("chromium-headless-shell") or find("chromium", "chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def admin(browser, embedded):
    page = open_page(browser)
    log_in(page, embedded.url, embedded.password)
    return page


@pytest.fixture
def make_project(admin, embedded, slug):
    """It leaves the admin on the project's overview."""

    def make(tasks, name=slug, **settings):
        embedded.post("/projects", {"slug": name, "choices": ["Yes", "No"], **settings})
        embedded.post(
            f"/projects/{name}/tasks", [{"id": str(i), **task} for i, task in enumerate(tasks)]
        )
        admin.goto(embedded.url)
        admin.get_by_role("link", name=name, exact=True).click()

    return make


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))
