"""Uses a site that has just been migrated, and prints what it finds as JSON.

test_released_database.py runs it in `crowdqa shell`, so that Django starts only once.
"""

import json

from django.contrib.auth import get_user_model

from crowdqa.formats import certificate
from crowdqa.models import Assignment, Certification, Consensus, Delivery, Gold, Label, Project
from crowdqa.services.fitting import job
from crowdqa.services.review import certificates, certifications
from crowdqa.services.transfer import exports
from crowdqa.services.work import answers


def table(slug, name):
    found = exports.table(Project.objects.get(slug=slug), name, "csv", exports.Filters())
    return [dict(zip(found.columns, row, strict=True)) for row in found.rows]


def state():
    slugs = Project.objects.values_list("slug", flat=True)
    return {
        "closed": dict(Consensus.objects.exclude(closed="").values_list("task", "closed")),
        "deliveries": Delivery.objects.count(),
        "results": {slug: table(slug, "consensus") for slug in slugs},
    }


def is_verified(issued):
    names = ("certificate.json", "certified.csv")
    stated, export = (b"".join(certificates.chunks(issued, name)) for name in names)
    certificate.verify(certificate.read_certificate(stated), certificate.read_export(export))
    return True


def is_completed(one):
    user = get_user_model().objects.create_user("checker")
    while items := certifications.wanted(one, certifications.progress(one), user).own:
        certifications.answer(item=items[0], choice=items[0].label, user=user)
    certificates.issue(certification=one)
    return is_verified(one)


found = {
    "labels": dict(Label.objects.values_list("pk", "answers")),
    "gold": sorted(Gold.objects.values_list("task", "question", "cell", "source")),
    "choices": {one.slug: one.form.main.allowed for one in Project.objects.all()},
    "migrated": state(),
}
for project in Project.objects.all():
    job.catch_up(project_id=project.pk)
found["refitted"] = state()
found["verified"] = list(map(is_verified, Certification.objects.filter(state="issued")))
found["scores"] = table("t", "scores")
lease = Assignment.objects.get(state="leased")
found["answered"] = answers.store(assignment=lease, answers={0: "no"})
found["completed"] = list(map(is_completed, Certification.objects.filter(state="under way")))
print(json.dumps(found, default=str))
