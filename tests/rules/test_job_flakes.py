from flakewarden.model.jobs import Conclusion, Step, StepError
from flakewarden.rules.job_flakes import JobFlakes
from tests.rules.builders import LINUX, LOST, START, WINDOWS, Repo

RESET = StepError("Set up Node 20", "read ECONNRESET", "1f2e")


def recover(repo, *names, **how):
    jobs = dict.fromkeys(names, LOST)
    run = repo.matrix(jobs, conclusion=Conclusion.FAILURE, **how)
    repo.attempt(run, jobs, conclusion=Conclusion.SUCCESS)
    return JobFlakes(repo.evidence().timeline, START)


def test_a_matrix_that_fails_at_once_is_one_proof():
    repo = Repo()
    (flake,) = recover(repo, LINUX, WINDOWS, step_error=RESET).worst
    assert (len(flake.proofs), flake.is_established) == (2, False)
    (flake,) = recover(repo, LINUX, step_error=StepError("Set up Node 22", RESET.headline, RESET.shape)).worst
    assert flake.is_established


def test_an_error_that_says_nothing_is_listed_but_explains_no_job():
    found = recover(Repo(), LINUX, step_error=StepError("Build", "Process completed with exit code 1.", ""))
    assert found.explaining(found.worst[0].proofs[0].failed) is None


def test_a_lost_runner_is_known_with_no_log_and_a_lost_log_is_no_flake():
    (flake,) = recover(Repo(), LINUX, steps=(Step(1, "Build", Conclusion.NONE, START),)).worst
    assert (flake.step, "runner is lost" in flake.error) == ("Build", True)
    assert not recover(Repo(), LINUX, steps=(Step(1, "Build", Conclusion.FAILURE, START),)).worst


def test_a_namesake_that_passes_proves_nothing_while_the_other_fails():
    repo = Repo()
    run = repo.matrix({LINUX: LOST}, conclusion=Conclusion.FAILURE, step_error=RESET)
    repo.attempt(run, {LINUX: LOST}, conclusion=Conclusion.SUCCESS)
    repo.attempt(run, {LINUX: LOST}, conclusion=Conclusion.FAILURE, attempt=2, key="1")
    assert not JobFlakes(repo.evidence().timeline, START).worst
