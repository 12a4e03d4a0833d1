from tests.plugin.project import muted


def test_a_flake_in_one_package_does_not_forgive_its_namesake_in_another(project):
    (project.root / ".git").mkdir()
    for package in ("api", "worker"):
        project.write(f"{package}/pytest.ini", "[pytest]")
        project.write(f"{package}/test_it.py", "def test_ping(): assert False\ndef test_old(): assert False")
    [ping, old] = muted("test_ping", "test_old")
    flag = project.disable(ping | {"scope": "api"}, old)

    api, worker = project.run(flag, cwd="api"), project.run(flag, cwd="worker")

    assert (api.properties["scope"], api.status) == ("api", 0)
    assert (worker.properties["scope"], worker.failed) == ("worker", {"test_ping"})
