import re

import pytest
from playwright.sync_api import expect

from tests.ci import LINUX, SUITE, WINDOWS
from tests.web.site import GITHUB_TOKEN, ODD_NAME, TOKEN

# The least contrast between any text and what is painted behind it, as WCAG defines it.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = colours => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
      v => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = it => it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : ["#fff"];
  const hasText = it => [...it.childNodes].some(node => node.nodeType == 3 && node.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map(it => {
    const ratio = luminance(behind(it)) / luminance([getComputedStyle(it).color]);
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def rows(page, section):
    return [" ".join(text.split()) for text in page.locator(f"#{section} tbody tr").all_inner_texts()]


def marks(page, job):
    return page.locator("#commits tbody tr", has_text=job).locator(".mark")


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def every_page(site):
    odd = site.test(ODD_NAME, suite=ODD_NAME, repository="acme/odd")
    repositories = [site.repository(f"acme/{name}") for name in ("widgets", "odd", "empty", "missing")]
    return [site.url, f"{site.url}/docs", *repositories, site.test("test_slice"), odd]


def test_a_link_from_an_issue_leads_through_the_login_to_its_page(visitor, site):
    visitor.goto(site.test("test_slice"))
    visitor.get_by_label("API token").fill("a guess")
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("alert")).to_contain_text("not the token")

    visitor.get_by_label("API token").fill(TOKEN)
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("heading", level=1)).to_have_text("test_slice")
    assert visitor.url == site.test("test_slice")


def test_signing_out_locks_the_pages_again(page, site):
    page.goto(site.repository())
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API token")).to_be_visible()
    assert page.goto(site.repository()).status == 401


def test_the_first_page_lists_the_repositories(page, site):
    page.goto(site.url)
    assert [row.split()[:2] for row in rows(page, "repositories")] == [
        ["acme/crowd", "0"],
        ["acme/empty", "0"],
        ["acme/odd", "not"],
        ["acme/widgets", "1"],
    ]
    page.get_by_role("link", name="acme/widgets").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("acme/widgets")


def test_a_repository_shows_what_is_disabled_suspect_broken_and_not_obeyed(page, site):
    page.goto(site.repository())
    assert rows(page, "disabled") == [
        f"test_slice {SUITE} skipped on linux 87 of 150 passes on linux @acme/views 2 days #1"
    ]
    assert [row.split()[0] for row in rows(page, "suspects") + rows(page, "broken")] == [
        "test_cache",
        "test_math",
    ]
    assert re.match(r"CI / docs unstable .* #2", *rows(page, "jobs"))
    expect(page.locator("#losses")).to_contain_text("1 of 7 red jobs lost to flakes")
    expect(page.locator("#losses")).to_contain_text("1 CI minute lost")

    for text in ("Reports missing3", "Runs unread0", "#3 by stranger", '"linx" is not a platform'):
        expect(page.locator("#problems")).to_contain_text(text)

    page.get_by_role("link", name="#1").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("DISABLED test_slice")


def test_a_test_shows_its_rates_and_its_failures(page, site):
    page.goto(site.test("test_slice"))
    assert rows(page, "rates") == ["linux 3 of 4 75%", "windows 0 of 4 0%"]
    expect(page.locator("#failures summary")).to_have_text(
        ["OSError: port 4002 is taken 2 jobs", "KeyError: 'row' 1 job"]
    )
    expect(page.locator("#hints pre")).to_contain_text("tests/test_views.py::TestViews::test_slice")
    assert "from a stranger" not in page.content()


def test_the_grid_tells_results_apart_without_colour_and_links_to_the_logs(page, site):
    page.goto(site.test("test_slice"))
    assert "".join(marks(page, LINUX).all_inner_texts()) == "\N{EN DASH}" * 3 + "✕✓↻↻"
    assert "".join(marks(page, WINDOWS).all_inner_texts()) == "???✓✓✓"
    expect(page.get_by_role("link", name="Passed (87 passed, 0 failed)")).to_be_visible()

    page.get_by_role("link", name="All branches").click()
    expect(marks(page, WINDOWS)).to_have_count(7)  # the branch's, and not the fork's
    page.get_by_role("link", name=f"Failed: {LINUX}").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("CI #4")


def test_a_search_leads_from_one_test_to_another(page, site):
    page.goto(site.test("test_sound"))
    search(page, "zip")
    expect(page.locator("main .name")).to_have_text(["test_zip[gz]"])
    page.locator("#others .name").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("test_zip[gz]")


def test_paging_shows_each_test_once_and_keeps_the_search(page, site):
    page.goto(site.repository("acme/crowd"))
    search(page, "views")
    seen = rows(page, "suspects")
    for _ in range(2):
        with page.expect_navigation():
            page.locator("#suspects").get_by_role("link", name="Next").click()
        seen += rows(page, "suspects")
    assert [row.split()[0] for row in seen] == [f"test_{number:02}" for number in range(45)]
    expect(page.locator("#suspects .pager a")).to_have_text(["Previous", "1", "2"])
    expect(page.get_by_role("searchbox")).to_have_value("views")


def test_the_grid_pages_back_through_older_commits(page, site):
    page.goto(site.test("test_sound", repository="acme/crowd"))
    expect(marks(page, LINUX)).to_have_count(30)
    page.get_by_role("link", name="Older").click()
    expect(marks(page, LINUX)).to_have_count(2)


def test_empty_pages_say_what_to_do(page, site):
    page.goto(site.repository("acme/empty"))
    expect(page.locator("main")).to_contain_text("flakewarden doctor --repo acme/empty")
    search(page, "nothing")
    expect(page.locator("main")).to_contain_text("Nothing matches")


def test_users_text_stays_text(page, site):
    page.goto(site.repository("acme/odd"))
    search(page, ODD_NAME)
    expect(page.get_by_role("searchbox")).to_have_value(ODD_NAME)
    page.get_by_role("link", name=ODD_NAME).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_NAME)
    expect(page.locator("#failures pre")).to_have_text("</pre><script>alert(1)</script> leaked [secret]")
    expect(page.locator("script, main img, main i, [href^=javascript]")).to_have_count(0)
    assert GITHUB_TOKEN not in page.content()


def test_the_keyboard_alone_reaches_a_test_and_can_pass_over_its_grid(page, site):
    def tab_to(text):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(":focus").inner_text().split() == text.split():
                expect(page.locator(":focus")).to_have_css("outline-style", "solid")
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reached {text}.")

    page.goto(site.repository())
    tab_to("Skip to the content")
    tab_to("1 disabled")
    with page.expect_navigation():
        tab_to("test_slice")
    tab_to("Skip the grid")
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_contain_text("OSError")


def test_every_page_fits_a_phone_is_legible_in_light_and_dark_and_needs_no_other_host(page, site):
    asked, messages = len(site.github.requests), []
    page.on("console", lambda message: messages.append(message.text))
    page.set_viewport_size({"width": 320, "height": 640})
    for url in every_page(site):
        assert "default-src 'none'" in page.goto(url).headers["content-security-policy"]
        loaded = page.evaluate("performance.getEntriesByType('resource').map(it => it.name)")
        assert loaded
        assert all(name.startswith(f"{site.url}/static/") for name in loaded)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, url
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, (url, scheme)
        assert len(backgrounds) == 2
    assert not [text for text in messages if "Security Policy" in text]
    assert len(site.github.requests) == asked


def test_the_header_of_a_phone_keeps_its_parts_apart(page, site):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(site.repository())
    brand, leave, crumb = (page.locator(name).bounding_box() for name in (".brand", ".leave", ".crumb"))
    assert brand["x"] + brand["width"] <= leave["x"]
    assert brand["y"] + brand["height"] <= crumb["y"]
