import pytest

from flakewarden.issues.repeat import repeat_command, sighting_of
from flakewarden.model import identity
from flakewarden.rules.verdicts import FixHints
from flakewarden.runners.locator import Checkout
from flakewarden.runners.registry import locator_of


def command(suite, name, **hints):
    found = repeat_command(identity.TestId(suite, name), FixHints(**hints))
    return found.removeprefix("for i in $(seq 50); do ").partition(" || ")[0]


@pytest.mark.parametrize(
    ("suite", "hints", "address"),
    [
        ("tests.test_api.test_views", {}, "tests/test_api/test_views.py"),
        ("tests.test_api.test_views.TestA.TestB", {}, "tests/test_api/test_views.py::TestA::TestB"),
        ("shop.tests.CartTests", {}, "shop/tests.py::CartTests"),
        ("tests.test_api.test_views", {"file": "tests/test_api.py"}, "tests/test_api.py::test_views"),
        (
            "tests.test_api.views",
            {"latest_failure": "tests/test_api/views.py:3: in f"},
            "tests/test_api/views.py",
        ),
        ("qa.checks.Cart", {"latest_failure": '  File "/w/qa/checks.py", line 3'}, "qa/checks.py::Cart"),
        ("tests.test_io.TestRead", {"file": "tests/base.py"}, "tests/test_io.py::TestRead"),
        ("py3.11.test_io", {"file": "py3.11/test_io.py"}, "py3.11/test_io.py"),
        ("__main__.TestFoo", {"file": "test_foo.py"}, "test_foo.py::TestFoo"),
    ],
)
def test_a_python_test_is_found_in_its_file(suite, hints, address):
    assert command(suite, "test_a", **hints) == f"pytest --flakewarden-repro={address}::test_a"


@pytest.mark.parametrize(
    ("suite", "name", "hints"),
    [
        ("src/cart.test.js", "Example cart renders", {}),
        ("src/cart", "Example cart renders", {}),
        ("src/cart.test.js", "TestCart", {}),
        ("ui/cart", "Testimonials", {}),
        ("ui/cart", "Example", {"latest_failure": "at f (ui/cart.test.ts:3:1)"}),
        ("tests.test_api.views", "test_a", {}),
        ("tests.checks.TestCart", "test_a", {}),
        ("test.cart_test", "test_a", {"file": "test/cart_test.rb"}),
        ("cart_test", "adds an item", {}),
        ("shop", "CartTest::testAdds", {}),
        ("shop", "cart::adds", {"file": "cart.cpp"}),
        ("com.shop.CartTest", "adds an item", {}),
    ],
)
def test_there_is_no_command_when_the_runner_or_the_file_is_in_doubt(suite, name, hints):
    assert command(suite, name, **hints) == ""


@pytest.mark.parametrize(
    ("suite", "name", "failure", "start", "path"),
    [
        (
            "x.io/a/shop/web",
            "TestA/app.js",
            "a_test.go:3: no",
            "go test x.io/a/shop/web -run",
            "web/a_test.go",
        ),
        ("x.io/a/shop.go", "Example_b", "", "go test x.io/a/shop.go -run", "a/shop.go/package_test.go"),
        (
            "a.test_kit.B",
            "adds()",
            "",
            "mvn test '-Dtest=a.test_kit.B#adds'",
            "src/test/java/a/test_kit/B.java",
        ),
        (
            "a.it_test.B",
            "testC",
            "at a.it_test.B.testC(B.java:3)",
            "mvn test",
            "src/test/java/a/it_test/B.java",
        ),
        ("a.B", "adds", "at org.gradle.Worker.run(Worker.java:3)", "./gradlew", "src/test/java/a/B.java"),
        ("tests.test_api.test_views", "test_a", "", "pytest", "tests/test_api/test_views.py"),
    ],
)
def test_the_command_and_the_source_are_of_the_same_runner(suite, name, failure, start, path):
    seen = sighting_of(identity.TestId(suite, name), FixHints(latest_failure=failure))
    assert command(suite, name, latest_failure=failure).startswith(start)
    assert locator_of(seen).source_paths(seen, Checkout("shop", {}.get))[0] == path


@pytest.mark.parametrize(
    ("package", "scope", "folder"),
    [
        ("go.acme.io/store/v2", "", ""),
        ("go.acme.io/store/v2/shop/cart", "", "shop/cart/"),
        ("go.acme.io/store/v2/web", "web", "web/"),
        ("acme/api/auth", "backend", "backend/auth/"),
        ("github.com/acme/shop/v3/lint", "", "lint/"),
    ],
)
def test_a_go_packages_folder_is_what_follows_its_modules_path(package, scope, folder):
    files = {"go.mod": "// module old\nmodule go.acme.io/store/v2\r\n", "backend/go.mod": 'module "acme/api"'}
    seen = sighting_of(identity.TestId(package, "TestA", scope), FixHints())
    assert locator_of(seen).source_paths(seen, Checkout("shop", files.get)) == [f"{folder}package_test.go"]


@pytest.mark.parametrize(
    ("runner", "suite", "name", "expected"),
    [
        ("jest", "a.test.js", "cart (a)", r"npx jest --runTestsByPath a.test.js -t '^cart \(a\)$'"),
        ("vitest", "a.test.js", "cart > adds", "npx vitest run a.test.js -t '^ ?cart( >)? adds$'"),
        ("mocha", "cart", "adds", "npx mocha --grep '^cart adds$'"),
        ("cargo", "shop::api", "cart::adds", "cargo test -p shop --test api -- --exact cart::adds"),
        ("go", "shop", "TestA", "go test shop -run '^TestA$'"),
    ],
)
def test_the_stored_runner_gives_the_command_and_the_scope_its_folder(runner, suite, name, expected):
    assert command(suite, name, runner=runner).startswith(expected)
    assert command(suite, name, runner=runner, scope="my web").startswith("cd 'my web' && ")


@pytest.mark.parametrize(
    ("scope", "start"), [("firefox", "npx playwright"), ("web:firefox", "cd web && npx")]
)
def test_playwrights_project_is_no_folder(scope, start):
    found = command("a.spec.ts", "[firefox] adds", runner="playwright", scope=scope)
    assert found.startswith(start)
    assert r"--grep ' adds( @\S+)*$' --project=firefox" in found
