from html.parser import HTMLParser

import pytest

from flakewarden.sandbox import SandboxJob
from flakewarden.sandbox.site import markdown

HOSTILE = '<script>alert(1)</script><img src="x" onerror="alert(1)">'


def tags_of(html):
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(html)
    return tags


def test_an_issue_is_readable_without_a_token_and_is_no_api_request(github, repo, connect):
    issue = repo.open_issue("DISABLED test_slice", "Platforms: **linux**\n<!-- marker -->", labels=["muted"])
    issue.comment("| job |\n|---|\n| `test` |")

    page = connect().get(issue.html_url).text

    for shown in ("DISABLED test_slice", "<strong>linux</strong>", "muted", "<td><code>test</code></td>"):
        assert shown in page
    assert "marker" not in page
    assert not github.requests


def test_no_page_turns_a_persons_text_into_markup(repo, connect):
    pull = repo.open_pull_request(HOSTILE, HOSTILE, author=HOSTILE, labels=[HOSTILE], branch=HOSTILE)
    pull.comment(f"Inline {HOSTILE}", HOSTILE)
    run = repo.add_run([SandboxJob(HOSTILE)], workflow=HOSTILE, pull_request=pull)

    for url in (repo.html_url, pull.html_url, run.html_url, run.jobs[0].html_url):
        page = connect().get(url).text
        assert "&lt;script&gt;" in page
        assert not tags_of(page) & {"script", "img"}


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("<details><summary>Trace</summary>\n\ntext\n\n</details>", {"details", "summary", "p"}),
        ('<details ontoggle="alert(1)">', set()),
        ("<details>&lt;b&gt;", {"details"}),
        ("<details><scr<!-- -->ipt>", {"details"}),
        ("[link](javascript:alert(1))", {"p"}),
        ("![image](/picture.png)", {"p", "a"}),
    ],
)
def test_markdown_keeps_only_harmless_tags(text, tags):
    assert tags_of(markdown.render(text)) == tags


def test_a_missing_issue_has_no_page(repo, connect):
    assert connect().get(f"{repo.html_url}/issues/1").status_code == 404
