import pytest

from crowdqa.models import Sample, SampleItem
from crowdqa.services.errors import ConflictError, InvalidError
from crowdqa.services.people import workers
from crowdqa.services.review import audits, checking, decisions, frozen
from crowdqa.services.samples import drawing, independence, strata
from crowdqa.services.tasks import selections
from crowdqa.services.tasks.task_filter import TaskFilter
from tests.site.helpers import add_labels, fresh, run_jobs
from tests.site.services.samples.checkers import add_batch, check, measure, truth, waiting


def test_checks_judge_the_results_as_they_were_before_the_checks(batch, owner):
    assert (measure(batch).measured, measure(batch).uncovered) == (False, 100)
    keys = check(batch, owner, 20)
    run_jobs(batch)
    found, right = measure(batch), sum(int(key) % 5 > 0 for key in keys)
    assert (found.checks, found.right, found.covered, found.uncovered) == (20, right, 100, 0)
    assert found.low < found.accuracy == pytest.approx(right / 20)
    assert not set(keys) & set(check(batch, owner, 80))
    found = measure(batch)
    assert (found.accuracy, found.low, found.high) == pytest.approx((0.8, 0.8, 0.8))


def test_leaving_a_task_unanswered_holds_back_the_checks_after_it(batch, owner):
    drawing.ask(project=batch, user=owner, size=15)
    drawing.ask(project=batch, user=owner, size=15)  # A double click draws no more.
    hard, *rest = waiting(batch)
    for item in rest:
        checking.answer(item=item, choice=truth(item.task.key), user=owner)
    assert not measure(batch).measured
    checking.answer(item=hard, choice="", user=owner)
    assert (measure(batch).checks, measure(batch).unclear) == (15, 1)


def test_the_figures_do_not_give_away_whether_one_answer_agreed(batch, owner):
    drawing.ask(project=batch, user=owner, size=25)
    seen = []
    for item in waiting(batch)[:13]:
        checking.answer(item=item, choice=truth(int(item.task.key) + 1), user=owner)
        seen.append(measure(batch)._replace(question=None, waiting=0, uncovered=0))
    assert len(set(seen[:9])) == len(set(seen[9:])) == 1
    assert (seen[8].measured, seen[9].checks) == (False, 10)


def test_a_later_batch_is_not_covered_until_it_has_checks_of_its_own(batch, owner):
    check(batch, owner, 20)
    add_batch(batch, range(100, 200), wrong_every=1)
    assert (measure(batch).covered, measure(batch).uncovered) == (100, 100)
    before = measure(batch).accuracy
    assert all(int(key) >= 100 for key in check(batch, owner, 20))
    assert (measure(batch).covered, measure(batch).accuracy) == (200, pytest.approx(before / 2))


def test_a_filter_and_the_whole_project_share_their_checks(batch, owner):
    french = TaskFilter.parse(batch, "extra.lang=fr")
    first = check(batch, owner, 20)
    more = check(batch, owner, 25, french)
    assert {*more, *(key for key in first if int(key) % 4 == 0)} == {*map(str, range(0, 100, 4))}
    found = measure(batch, french)
    assert (found.checks, found.covered, found.accuracy) == (25, 25, pytest.approx(0.8))
    # The extra French tasks are no fair sample of the project, until their turn comes.
    assert measure(batch).checks < 20 + len(more)


def test_an_audit_continues_the_checks_and_is_fair_to_old_and_new_tasks(batch, owner):
    check(batch, owner, 50)
    add_batch(batch, range(100, 150))
    audit = audits.start(project=fresh(batch), size=40, user=owner)
    items = list(audits.unanswered(audit))
    # Half of the unchecked tasks are old. The chance of fewer than five is about 1 in 10¹⁰.
    assert sum(int(item.task.key) < 100 for item in items) >= 5
    for item in items:
        checking.answer(item=item, choice=truth(item.task.key), user=owner)
    assert (measure(batch).checks, measure(batch).covered) == (90, 150)


def test_checks_of_results_that_have_since_changed_are_replaced(batch, owner):
    checked = check(batch, owner, 10)
    rest = batch.tasks.exclude(key__in=checked).order_by("pk")
    before = measure(batch)
    selections.relabel(tasks=batch.tasks.filter(pk=rest[0].pk))
    assert (measure(batch).changed, measure(batch).low) == (1, pytest.approx(before.low - 0.01))
    selections.relabel(tasks=rest)
    add_labels(batch, [(task.key, w, truth(task.key)) for task in rest for w in ("cy", "di")])
    run_jobs(batch)
    assert not measure(batch).measured
    assert measure(batch).outdated == before._replace(changed=measure(batch).outdated.changed)
    check(batch, owner, 10)
    assert (measure(batch).accuracy, measure(batch).covered) == (1, 90)
    [first] = strata.of(batch, batch.form.main, current=False)
    assert (first.size, len(first.checks)) == (100, 20)


def test_a_decision_in_review_corrects_a_result_but_is_never_a_check(batch, owner):
    check(batch, owner, 10)
    before = measure(batch)
    drawing.ask(project=batch, user=owner, size=3)
    items = waiting(batch)
    for item in items:
        decisions.decide(task=item.task, user=owner, answers={0: truth(item.label == "no")})
    with pytest.raises(ConflictError, match="You decided"):
        checking.answer(item=items[0], choice="no", user=owner)
    assert (measure(batch).checks, measure(batch).low) == (10, pytest.approx(before.low + 0.03))


def test_results_that_review_corrected_before_their_turn_are_not_counted_twice(batch, owner):
    drawing.ask(project=batch, user=owner, size=100)
    wrong = [item for item in waiting(batch) if item.label != truth(item.task.key)]
    for item in wrong[:10]:
        decisions.decide(task=item.task, user=owner, answers={0: truth(item.task.key)})
    for item in waiting(batch, owner):
        checking.answer(item=item, choice=truth(item.task.key), user=owner)
    assert (measure(batch).checks, measure(batch).accuracy) == (90, pytest.approx(0.9))


def test_nobody_checks_their_own_labels(batch, owner, django_user_model):
    own = workers.named(project=batch, name="ann")
    own.alone().update(user=owner)
    with pytest.raises(ConflictError, match="someone else must check"):
        drawing.ask(project=batch, user=owner)
    colleague = django_user_model.objects.create(username="colleague")
    drawing.ask(project=batch, user=colleague, size=1)
    assert not checking.take_next(Sample.objects.get().items.all(), batch, owner)
    for user in (owner, django_user_model.objects.create(username="bo")):
        with pytest.raises(ConflictError, match="You labelled"):
            checking.answer(item=waiting(batch)[0], choice="no", user=user)


def test_an_audit_tells_unanswered_tasks_from_unclear_ones(batch, owner, django_user_model):
    audit = audits.start(project=batch, size=5)
    checking.take_next(audit.items.all(), batch, django_user_model.objects.create(username="gone"))
    for _ in range(2):
        item = checking.take_next(audit.items.all(), batch, owner)
        checking.answer(item=item, choice=item.label, user=owner)
    audits.finish(audit=audit)
    [result] = audits.results(batch)
    assert (result.answered, result.right, result.unclear, result.unanswered) == (2, 2, 0, 1)


@pytest.mark.parametrize("text", ["lang=fr", "extra.colour=red", "closed=true", "fr", "search=%00"])
def test_a_filter_refuses_what_it_does_not_know(batch, text):
    with pytest.raises(InvalidError, match="filter"):
        TaskFilter.parse(batch, text)


def test_a_filter_survives_an_address(batch):
    tasks = TaskFilter.parse(batch, "search=Task+1&extra.lang=fr&extra.lang=%26%3D")
    assert TaskFilter.parse(batch, str(tasks)) == tasks
    assert {task.key for task in batch.tasks.filter(tasks.condition())} == {"12", "16"}


def test_a_filter_on_results_keeps_the_tasks_that_its_checks_correct(batch, owner):
    positive = TaskFilter.parse(batch, "result=yes")
    taken = set(batch.tasks.filter(positive.condition()).values_list("key", flat=True))
    assert set(check(batch, owner, 500, positive)) == taken
    run_jobs(batch)
    still = batch.tasks.filter(positive.condition(), key__in=taken).count()
    found = measure(batch, positive)
    assert (found.checks, found.right) == (len(taken), still)
    assert found.accuracy == pytest.approx(still / len(taken))
    assert still < len(taken)
    # The filter gave the result away, so these are no blind checks of the whole project.
    assert not measure(batch).measured


def test_the_checks_of_a_filter_on_results_are_only_decisions_elsewhere(batch, owner):
    drawing.ask(project=batch, user=owner, size=100)
    drawing.ask(project=batch, user=owner, size=1, tasks=TaskFilter.parse(batch, "result=yes"))
    told = SampleItem.objects.get(sample__purpose="filter", drawn=True)
    for choice, gold in (("no", "no"), ("", ""), ("yes", "yes")):  # A slip can still be mended.
        checking.answer(item=told, choice=choice, user=owner)
        assert [known.cell for known in told.task.gold.all()] == [gold] * bool(gold)
    assert not any(row.gold for row in frozen.results_now(batch, batch.form.main).answers)
    assert len(waiting(batch, owner)) == 99
    blind = SampleItem.objects.get(sample__purpose="accuracy", task=told.task)
    with pytest.raises(ConflictError, match="may have shown its result"):
        checking.answer(item=blind, choice="yes", user=owner)
    assert batch.tasks.filter(independence.may_check(owner, question_id=99)).count() == 100
