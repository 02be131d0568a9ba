"""Every page of a project, with who may open it. The routes are made from this list."""

from typing import NamedTuple

from ...models import Project
from ...services.access.rights import Role

REVIEWER, REQUESTER = Role.REVIEWER, Role.REQUESTER


class Page(NamedTuple):
    name: str  # Its URL is named crowdqa_project_NAME. A stock list has its model's name.
    role: Role
    title: str = ""  # A page with a title has a link in one of the sections of navigation.py.
    route: str = ""  # It is empty for the stock admin's own pages.
    view: str = ""  # This names a module and a function in this package, or after ".." beside it.
    needs: str = ""  # A project has this page only if it has this trait.
    needs_in_form: str = ""  # Its form must have this attribute too.

    def is_in(self, project: Project) -> bool:
        needs = ((project.traits, self.needs), (project.form, self.needs_in_form))
        return all(getattr(owner, name) for owner, name in needs if name)


PAGES = (
    Page("overview", REVIEWER, "Overview", "overview/", "overview.overview"),
    Page("questions", REVIEWER, "Questions", "questions/", "scores.questions", "scores_people"),
    Page("form", REQUESTER, "Questions", "form/", "builder.build", "closes_tasks"),
    Page("form_preview", REQUESTER, "", "form/preview/", "builder.preview", "closes_tasks"),
    Page(
        "leaderboard",
        REVIEWER,
        "Leaderboard",
        "leaderboard/",
        "leaderboard.leaderboard",
        "",
        "ranking",
    ),
    Page(
        "outputs", REQUESTER, "", "leaderboard/outputs/", "leaderboard.add_outputs", "", "ranking"
    ),
    Page(
        "language_models", REQUESTER, "", "language-models/", "language_models.add", "closes_tasks"
    ),
    Page(
        "language_model", REQUESTER, "", "language-models/<int:model_id>/", "language_models.watch"
    ),
    Page("tasks", REVIEWER, "Tasks", "tasks/", "..browser.page.tasks"),
    Page("task_count", REVIEWER, "", "tasks/count/", "..browser.page.count"),
    Page("task_values", REVIEWER, "", "tasks/values/", "..browser.filter_menu.values"),
    Page("task_views", REQUESTER, "", "tasks/views/", "..browser.page.change_view"),
    Page("task", REVIEWER, "", "tasks/<int:task_id>/", "..browser.pane.task"),
    Page("thumbnail", REVIEWER, "", "tasks/<int:task_id>/small/", "..browser.thumbnails.thumbnail"),
    Page("worker", REQUESTER, "Workers"),
    Page("models", REVIEWER, "Models", "models/", "models.models", "closes_tasks"),
    Page("source", REQUESTER, "", "models/<int:source_id>/", "models.change", "closes_tasks"),
    Page("learner", REVIEWER, "Learner", "learner/", "learner.learner", "closes_tasks"),
    Page("learner_change", REQUESTER, "", "learner/change/", "learner.change", "closes_tasks"),
    Page("classifier", REQUESTER, "", "learner/<int:question_id>/", "learner.classifier"),
    Page("review", REVIEWER, "Review", "review/", "review.review"),
    Page("decide", REVIEWER, "", "review/<int:task_id>/", "review.decide"),
    Page("undo", REVIEWER, "", "review/undo/<int:decision_id>/", "review.undo"),
    Page("checks", REVIEWER, "Checks", "checks/", "checks.checks", "closes_tasks"),
    Page("checks_next", REVIEWER, "", "checks/next/", "checks.next_check", "closes_tasks"),
    Page("checks_item", REVIEWER, "", "checks/<int:item_id>/", "checks.one_check", "closes_tasks"),
    Page("shares", REVIEWER, "Shares", "shares/", "shares.shares", "closes_tasks"),
    Page("certify", REVIEWER, "Certify", "certify/", "certify.certify", "closes_tasks"),
    *(
        Page(name, role, "", f"certify/{route}", f"certify.{view}", "closes_tasks")
        for name, role, route, view in (
            ("certify_start", REQUESTER, "start/", "start"),
            ("check", REVIEWER, "check/", "check"),
            ("check_item", REVIEWER, "check/<int:item_id>/", "check_item"),
            ("certificate", REVIEWER, "<int:certification_id>/", "certificate"),
            ("certify_end", REQUESTER, "<int:certification_id>/end/", "end"),
            ("certify_pass", REVIEWER, "<int:certification_id>/pass/", "pass_over"),
            ("certified_file", REQUESTER, "<int:certification_id>/files/<str:name>", "file"),
        )
    ),
    Page("finish", REQUESTER, "", "finish/", "finish.finish", "closes_tasks"),
    Page("guidelines", REVIEWER, "Guidelines", "guidelines/", "guidelines.versions"),
    Page(
        "relabel",
        REQUESTER,
        "",
        "guidelines/<int:version>/relabel/",
        "guidelines.relabel",
        "closes_tasks",
    ),
    Page("budget", REQUESTER, "Budget", "budget/", "budget.budget", "closes_tasks"),
    Page(
        "assignments",
        REQUESTER,
        "Assignments",
        "assignments/",
        "assigning.overview",
        "closes_tasks",
    ),
    Page(
        "assignment",
        REQUESTER,
        "",
        "assignments/<int:allocation_id>/",
        "assigning.edit",
        "closes_tasks",
    ),
    Page("comments", REVIEWER, "", "comments/<int:task_id>/", "comments.comments", "closes_tasks"),
    Page("invite", REQUESTER, "Invite", "invite/", "invite.invite"),
    Page("revoke", REQUESTER, "", "invite/<int:invitation_id>/revoke/", "invite.revoke"),
    Page("links", REQUESTER, "", "invite/links/", "people.personal_links"),
    Page("users", REQUESTER, "", "invite/users/", "people.add_users"),
    Page("visits", REQUESTER, "Prolific", "invite/visits/", "prolific.visit_list"),
    Page("label", REVIEWER, "", "label/", "people.label", "closes_tasks"),
    Page("upload", REQUESTER, "Import", "import/", "imports.upload"),
    Page("preview", REQUESTER, "", "import/<int:upload_id>/", "imports.preview"),
    Page("export", REQUESTER, "Export", "export/", "exports.export"),
    Page("sizes", REQUESTER, "", "export/sizes/", "picture_sizes.measure"),
    Page("archive", REQUESTER, "", "archive/", "exports.archive"),
    Page("change", REQUESTER, "General"),
)
# A browser may keep these, which set their own headers.
CACHEABLE = {"thumbnail"}
# These read from a snapshot, which can't begin inside the transaction of a host's ATOMIC_REQUESTS.
READ_SNAPSHOTS = {"export", "archive", "certificate", "certify_end", "certified_file"}
