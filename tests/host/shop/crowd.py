from django.conf import settings
from django.dispatch import receiver
from django.http import JsonResponse
from django.views.decorators.csrf import csrf_exempt

from crowdqa import host
from tasks import record_tone

from .models import Review


@csrf_exempt
def reviews(request):
    if request.method == "POST":
        host.create_project(
            "tone", choices=["Happy", "Angry"], requester=request.user, max_labels=2
        )
        rows = [Review.objects.create(text=text) for text in request.POST.getlist("text")]
        host.post_tasks("tone", [host.NewTask(id=str(row.pk), text=row.text) for row in rows])
        return JsonResponse({"invitation": host.invite("tone")})
    crowd = {result.task: result.label for result in host.consensus("tone", closed_only=True)}
    return JsonResponse({r.text: [r.tone, crowd.get(str(r.pk))] for r in Review.objects.all()})


@receiver(host.task_closed)
def closed(project, result, **_):
    record = record_tone.delay if hasattr(settings, "CELERY_BROKER_URL") else record_tone
    record(result.task, result.label)
