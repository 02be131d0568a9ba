"""The demo's projects, at a small size, from their first label to what is said at the end."""

import re

from crowdqa.standalone.demo.names import Names
from crowdqa.standalone.demo.people import People
from crowdqa.standalone.demo.topics import Topics
from tests.site.helpers import ask, page, results, run_jobs


def simulate(demo, owner):
    demo.project.requesters.add(owner)
    return " ".join(demo.simulate(People(demo.project, demo.truth, pause=run_jobs)))


def test_the_closing_lines_agree_with_the_results_and_the_overview(staff, owner):
    demo = Topics(size=40, checks=20)
    said, found = simulate(demo, owner), results(demo.project)
    right = sum(found[key].label == topic for key, topic in demo.truth.items()) / 40
    assert right >= 0.95
    assert f"at least 95% of the results are right. By the made-up answers, {right:.1%}" in said
    assert f"Workers gave {demo.project.labels.count()} labels" in said
    assert re.search(r"\d+% of the chats and \d+% of the emails", said)
    shown = page(staff, demo.project, "overview/").text
    assert "The results are ready" in shown
    assert "At least 95%" in shown
    assert not re.search("check random tasks|For a guarantee", shown)


def test_spans_are_measured_and_some_are_left_for_the_visitor(staff, owner):
    demo = Names(size=12, checks=10, left_for_visitor=2)
    precision = re.search(r"precision of (\d+%)", simulate(demo, owner))[1]
    assert f"Precision is {precision}" in page(staff, demo.project, "overview/").text
    assert ask(demo.project, "visitor").task.key not in demo.truth
