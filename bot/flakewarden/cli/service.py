"""The commands that run until they are stopped: `daemon`, `serve` and `worker`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from flakewarden.cli.options import DryRun, open_warden
from flakewarden.errors import ConfigError

if TYPE_CHECKING:
    from flakewarden.service.daemon import Service

app = typer.Typer()
log = logging.getLogger(__name__)

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 listens on every interface.")]
MetricsPort = Annotated[
    int | None, typer.Option(metavar="N", min=0, max=65535, help="Serve /metrics and /healthz on this port.")
]


@app.command()
def daemon(dry_run: DryRun = False, metrics_port: MetricsPort = None, host: Host = "127.0.0.1") -> None:
    """Sync now and on the policy's schedule. It needs no open port.

    Example: GITHUB_REPOSITORY=acme/widgets flakewarden daemon
    """
    with _service(dry_run) as (service, wait):
        if not service.warden.credentials.app:  # an App may be installed later
            service.warden.repositories.to_sync()
        with service.working(), _metrics(service, host, metrics_port), service.scheduled():
            wait()


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    dry_run: DryRun = False,
) -> None:
    """Run the daemon, with webhooks, the HTTP API and the dashboard.

    Example: flakewarden serve --host 0.0.0.0 --port 8000
    """
    from flakewarden.web.app import create_app, what_is_off
    from flakewarden.web.server import is_loopback, serving

    with _service(dry_run) as (service, wait):
        web = create_app(service, loopback=is_loopback(host))
        with service.working(), serving(web, host, port) as url, service.scheduled():
            log.info("Listening on %s", url)
            for notice in what_is_off(service.warden, loopback=is_loopback(host)):
                log.info(notice)
            wait()


@app.command()
def worker(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Work for servers that are dry runs.")] = False,
    metrics_port: MetricsPort = None,
    host: Host = "127.0.0.1",
) -> None:
    """Share the work of `serve` or `daemon`, from any machine that reaches their PostgreSQL.

    Example: FLAKEWARDEN_DATABASE_URL=postgresql://db/flakewarden flakewarden worker
    """
    with _service(dry_run) as (service, wait):
        if service.warden.database.is_sqlite:
            raise ConfigError(
                "A worker needs PostgreSQL; on SQLite, `serve` and `daemon` do all the work themselves. "
                "Set FLAKEWARDEN_DATABASE_URL to the servers' database."
            )
        service.warden.credentials.require()
        with service.working(), _metrics(service, host, metrics_port):
            log.info("Working for %s", service.warden.database)
            wait()


@contextmanager
def _metrics(service: "Service", host: str, port: int | None) -> Iterator[None]:
    if port is None:
        yield
        return
    from flakewarden.web.app import create_metrics_app
    from flakewarden.web.server import is_loopback, serving

    if not is_loopback(host) and not service.warden.settings.api_token:
        raise ConfigError(f"Metrics on {host} need a token. Set FLAKEWARDEN_API_TOKEN, or leave out --host.")
    with serving(create_metrics_app(service, loopback=is_loopback(host)), host, port) as url:
        log.info("Listening on %s, for /metrics and /healthz", url)
        yield


@contextmanager
def _service(dry_run: bool) -> Iterator[tuple["Service", Callable[[], object]]]:
    """The service, and a function that waits until it is told to stop."""
    from flakewarden.service.daemon import Service, stop_signal
    from flakewarden.service.logs import start_logging

    with stop_signal() as wait, open_warden() as warden:
        start_logging(warden.settings)
        yield Service(warden, dry_run=dry_run), wait
    log.info("Stopped.")
