"""Issues reach the people who can fix the test, and help them to."""

from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults
from tests.ci import FAIL, LINUX, PASS, RERUN_LINUX, RETRIED, TITLE, flake, job, junit, push

DAY = timedelta(days=1)
PADDING = {f"test_padding_{number}": PASS for number in range(1200)}


def failing_with(messages):
    """A job in which each (suite, name) flaked with its message, among many tests that passed."""
    files = {
        f"{n}.xml": junit({test: RETRIED}, message=text) for n, (test, text) in enumerate(messages.items())
    }
    return SandboxJob(
        LINUX, artifacts=[SandboxArtifact("junit-{job_id}", files | {"rest.xml": junit(PADDING)})]
    )


def refused(number):
    return f"Refused: redis at 10.0.0.{number}:{6000 + number}, /tmp/run-{number}/sock (0x7f{number}a)"


def test_code_owners_are_mentioned_once_and_become_labels(bot, github, repo):
    bot.policy('issues.cc = { "owner: acme/views" = ["lead"], "flaky-test" = ["@acme/ci"] }')
    repo.put_file("tests/test_views.py", "")
    repo.put_file(
        ".github/CODEOWNERS",
        "\ufeff* @everyone\r\n[oops @x\r\ntests/ @acme/views a@b.example # not @them\r\n",
    )
    flake(github, repo)
    bot.sync()
    issue = repo.issues[1]
    assert "\ncc @acme/views @acme/ci @lead\n" in issue.body
    assert issue.labels == ["flaky-test", "owner: acme/views", "muted"]


def test_a_files_owner_line_gives_labels_but_no_state(bot, github, repo):
    repo.put_file("tests/test_views.py", '# Owner(s): ["module: views", "flakewarden: hold"]\n')
    flake(github, repo)
    bot.sync()
    assert repo.issues[1].labels == ["flaky-test", "module: views", "muted"]


def test_a_path_in_a_report_cannot_leave_the_repositorys_files(bot, github, repo):
    report = junit({("suite", "test_a"): RETRIED}).replace(
        "<testcase", '<testcase file="../../../../user/a.py"'
    )
    for _ in range(3):
        push(github, repo, SandboxJob(LINUX, artifacts=[SandboxArtifact("junit", {"r.xml": report})]))
    bot.sync()
    assert len(repo.issues) == 1
    assert not [request for request in github.requests if request.path.endswith("a.py")]


def test_a_test_that_stays_disabled_gets_one_reminder(bot, github, repo):
    repo.put_file("tests/test_views.py", "")
    repo.put_file("CODEOWNERS", "* @owner")
    flake(github, repo)
    for days in (0, 29, 1, 40):
        github.advance(days * DAY)
        bot.sync()
        assert len(repo.issues[1].comments) == (days in (1, 40))
    assert repo.issues[1].comments[0].body.startswith("**Reminder.** It has been disabled for 30 days.")
    assert "\ncc @owner\n" in repo.issues[1].comments[0].body


def test_fifty_tests_that_flake_for_one_cause_share_an_issue_and_a_latecomer_joins_it(bot, github, repo):
    for attempt in range(3):
        push(github, repo, failing_with({(f"suite_{n}", "test_it"): refused(n + attempt) for n in range(50)}))
        github.advance(timedelta(days=1))  # within hours, they would be an outage
    bot.sync()
    (issue,) = repo.issues.values()
    assert issue.title == "DISABLED MULTIPLE flaky tests in 50 suites"

    for _ in range(3):
        push(github, repo, failing_with({("late", "test_late"): refused(99)}))
    bot.sync()
    assert [test["issue"] for test in bot("export").json["tests"]] == [1] * 51
    assert "Joined this group" in issue.comments[0].body


@pytest.mark.parametrize("message", ["assert False", "AssertionError: expected 3 but was 4", ""])
def test_a_bare_assertion_is_no_cause(bot, github, repo, message):
    for _ in range(3):
        push(github, repo, failing_with({("a", "test_a"): message, ("b", "test_b"): message}))
    bot.sync()
    assert len(repo.issues) == 2


def test_one_failure_in_different_runs_is_not_flaking_together(bot, github, repo):
    for suite in "ababab":
        push(github, repo, failing_with({(suite, "test_it"): refused(1)}))
    bot.sync()
    assert len(repo.issues) == 2


def test_an_issue_gives_the_commonest_failures_the_first_flaky_commit_and_a_command(bot, github, repo):
    bot.set(FLAKEWARDEN_PUBLIC_URL="https://ci.example")
    push(github, repo, job(test_slice=PASS), sha="c" * 40)
    for sha, message in (("f", "Timeout after 31 s"), ("1", "KeyError: a|b"), ("2", "Timeout after 35 s")):
        push(github, repo, job(test_slice=RETRIED, message=message), sha=sha * 40)
    bot.sync()
    body = repo.issues[1].body
    assert "| 2 | `Timeout after 35 s` |\n| 1 | `KeyError: a\\|b` |" in body
    assert "first flake on trunk was at [`ffffffff`]" in body
    assert "last clean commit before it [`cccccccc`]" in body
    assert "pytest --flakewarden-repro=tests/test_views.py::TestViews::test_slice\n" in body
    assert (
        "(https://ci.example/repos/acme/widgets/test?suite=tests.test_views.TestViews&name=test_slice)"
        in body
    )


def test_an_issue_hints_at_test_order_when_the_test_passes_alone(bot, github, repo):
    issue = repo.open_issue(TITLE, labels=["muted"])
    flake(github, repo, times=1)
    push(github, repo, job(RERUN_LINUX, test_slice=PASS * 50))
    bot.sync()
    assert "passes when repeated alone" not in issue.body
    flake(github, repo, times=1)
    github.advance(DAY)
    bot.sync()
    assert "passes when repeated alone" in issue.body


def searched(cause):
    report = f"""<testsuite><testcase classname="tests.test_views.TestViews" name="test_slice"><properties>
        <property name="flakewarden.attempts" value="passed,passed"/>
        <property name="flakewarden.cause" value="{cause}&#10;pytest a.py b.py"/>
        </properties></testcase></testsuite>"""
    return SandboxJob(RERUN_LINUX, artifacts=[SandboxArtifact("junit-{job_id}", {"junit.xml": report})])


def test_an_issue_names_the_cause_that_a_trunk_job_found_as_text(bot, github, repo):
    flake(github, repo)
    bot.sync()
    push(github, repo, searched("Blame a branch."), branch="feature")
    bot.sync()
    assert "Its cause" not in repo.issues[1].body

    push(github, repo, searched("It fails after @all [x](y)."))
    push(github, repo, searched("Blame a branch."), branch="feature")
    bot.sync()
    body, writes = repo.issues[1].body, len(github.writes)
    assert "It fails after" in body
    assert "```text\npytest a.py b.py\n```" in body
    assert not any(text in body for text in ("@all", "[x](y)", "Blame"))
    bot.sync()
    assert len(github.writes) == writes


def test_a_muted_test_that_fails_every_time_is_called_broken_once(bot, github, repo):
    flake(github, repo)
    for _ in range(5):
        bot.sync()
        push(github, repo, job(test_slice=FAIL))
    assert ["now broken" in comment.body for comment in repo.issues[1].comments] == [True]
    assert "now broken" in repo.issues[1].body


def test_go_and_rust_tests_show_their_owners_even_in_an_issue_opened_by_hand(bot, github, repo):
    repo.put_file("crates/cart/src/sums.rs", "")
    repo.put_file("CODEOWNERS", "* @all\n/crates/cart/ @rust\n/web/ @gophers\n")
    repo.put_file("go.mod", "module go.acme.io/store/v2\n")
    repo.open_issue("DISABLED TestA (go.acme.io/store/v2/web)", "Platforms: linux")
    repo.open_issue("DISABLED sums::tests::adds (cart)", "Platforms: linux")
    panic = "thread 'a' panicked at crates/cart/src/sums.rs:3:5:\nno stock"
    for _ in range(3):
        push(github, repo, failing_with({("cart", "sums::tests::t0"): panic}))
    bot.sync()
    assert "Owner: `@gophers`." in repo.issues[1].body
    assert all("Owner: `@rust`." in repo.issues[number].body for number in (2, 3))
    assert "| `no stock` |" in repo.issues[3].body
    assert "cargo test -p cart --lib -- --exact sums::tests::t0" in repo.issues[3].body


def test_owners_that_were_not_found_are_looked_up_at_the_next_write_and_then_no_more(bot, github, repo):
    repo.put_file("tests/test_views.py", "")
    repo.put_file("CODEOWNERS", "* @owner")
    issue = repo.open_issue(TITLE, "Platforms: linux")
    github.fail(faults.refusal(403, "No."), path="CODEOWNERS")
    bot.sync()  # which leaves the marker as an earlier release did
    assert "Owner" not in issue.body

    for platform, looks_up in (("mac", True), ("win", False)):
        issue.edit(body=issue.body.replace("linux", f"linux, {platform}", 1))
        github.requests.clear()
        assert bot.sync()["actions"]
        assert any("CODEOWNERS" in request.path for request in github.requests) is looks_up
        assert "Owner: `@owner`." in issue.body
    assert issue.labels == ["owner: owner"]


def test_each_test_of_a_group_shows_its_own_owner(bot, github, repo):
    repo.put_file("CODEOWNERS", "".join(f"tests/test_{area}.py @{area}\n" for area in "abc"))
    for area in "abc":
        repo.put_file(f"tests/test_{area}.py", "")
    tests = {(f"tests.test_{area}", f"test_{area}{n}"): refused(n) for area in "abc" for n in range(3)}
    for _ in range(3):
        push(github, repo, failing_with(tests))
    bot.sync()
    [issue] = repo.issues.values()
    rows = [line for line in issue.body.splitlines() if "Owner:" in line]
    assert len(rows) == 9
    assert all(f"(tests.test_{row[-3]})" in row for row in rows)
