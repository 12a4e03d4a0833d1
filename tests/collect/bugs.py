from flakewarden.github.actions import Actions


def trip_a_bug_on(poisoned, monkeypatch):
    """Reading that run raises a ZeroDivisionError."""
    jobs = Actions.jobs
    monkeypatch.setattr(Actions, "jobs", lambda self, run: 1 / (run.id - poisoned.id) and jobs(self, run))
