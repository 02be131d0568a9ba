"""Someone who comes back stays one worker, and is signed out of nothing by surprise."""

import pytest
from django.test import Client

from crowdqa.services import projects
from crowdqa.services.people import recruiting
from tests.site.helpers import ADMIN, joined, try_to_join


def is_in(client):
    return client.get("/work/p/").status_code == 200


def other_device(client):
    phone = Client()
    phone.get(client.post("/work/", {"link": "1"}).context["link"])
    return phone


def link_from_invite_page(staff, project):
    return staff.post(f"{ADMIN}/project/{project.pk}/invite/links/", {"names": "ann"})


def test_a_personal_link_from_the_invite_page_signs_nobody_out(staff, project):
    laptop = joined(project)
    phone, tablet = other_device(laptop), Client()
    made = link_from_invite_page(staff, project)
    tablet.get(made.context["made"][0].url)
    assert [is_in(device) for device in (laptop, phone, tablet)] == [True] * 3
    assert "a link of their own" in made.text


def test_a_link_that_was_shut_out_does_not_come_back_with_a_requesters(staff, project):
    phone = other_device(joined(project))
    projects.update(project=project, access="links")
    link_from_invite_page(staff, project)
    assert not is_in(phone)


@pytest.mark.parametrize("again", ["Zoë Ng", "ZOË  ng", "Zoe\N{COMBINING DIAERESIS} Ng"])
def test_the_same_name_again_gives_no_second_vote_and_opens_nothing(project, again):
    joined(project, "Zoë Ng")
    refused = try_to_join(project, again)
    assert "Somebody has this name here already" in refused.text
    assert (project.workers.count(), is_in(refused.client)) == (1, False)
    assert is_in(joined(project, "Zoë Ng (sales)"))


def test_a_double_click_on_start_is_one_worker_but_the_name_opens_nothing_later(project):
    url, client = f"/join/{recruiting.invite(project=project).code}/", Client()
    client.get(url)
    client.post(url, {"name": "ann"})
    del client.cookies["sessionid"]  # the browser dropped the first response
    client.post(url, {"name": "ann"})
    assert (is_in(client), project.workers.count()) == (True, 1)
    client.post("/work/", {"leave": "1"})
    assert "has this name" in client.post(url, {"name": "ann"}).text
