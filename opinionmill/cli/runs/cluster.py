"""The processes of a cluster: master, worker and flower."""

from contextlib import suppress

import click

from opinionmill.cli.options import tune_process
from opinionmill.cli.runs.arguments import RUN, run_argument

_check_option = click.option(
    "--check", is_flag=True, help="Only test that one is alive on this host, for health checks."
)


@click.command()
@_check_option
@click.option("--only-run", type=RUN, hidden=True)
def master(check: bool, only_run: int | None) -> None:
    """Lead a cluster's runs."""
    if check:
        _check("master")
        return
    tune_process()
    from opinionmill.master.process import serve

    serve(only_run)


@click.command()
@click.option(
    "--processes", type=click.IntRange(1, 256), default=1, show_default=True, help="One for each core."
)
@click.option(
    "--serve", "workers", type=int, multiple=True, metavar="N", help="Train only for worker N; repeatable."
)
@_check_option
def worker(processes: int, workers: tuple[int, ...], check: bool) -> None:
    """Train and tag for a cluster."""
    if check:
        _check("worker")
        return
    tune_process()
    from opinionmill.workers.process import serve

    serve(workers, processes)


@click.command()
@run_argument
@click.option(
    "--address", default="127.0.0.1", show_default=True, help="Any other needs OPINIONMILL_FLOWER_LOGIN."
)
@click.option("--port", type=click.IntRange(0, 65535), default=5555, show_default=True)
def flower(run: int | None, address: str, port: int) -> None:
    """Show the tasks of a cluster, or of a local run, in a browser."""
    from opinionmill.cluster.dashboard import serve
    from opinionmill.storage.settings import named_cluster

    if cluster := named_cluster():
        broker_url = cluster.broker_url
    else:
        from opinionmill.runs.client import Client

        with Client() as client:
            found = client.status(run).run
            if not (broker_url := client.broker_url(found) or ""):
                raise click.ClickException(f"Run {found.id} is not running, so Flower has nothing to show.")
    with suppress(KeyboardInterrupt):
        serve(broker_url, address, port, lambda page: click.echo(f"Flower: {page}"))


def _check(role: str) -> None:
    from opinionmill.cluster.health import check_health

    click.echo(check_health(role))
