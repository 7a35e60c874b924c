"""`verify`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.cli.progress import progress
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.cache import Cache

if TYPE_CHECKING:
    from feedstock_gen.model.machines import Machine
    from feedstock_gen.verify.models.query import Query
    from feedstock_gen.verify.results import Report

_MOST_SHOWN_WHOLE = 2
# These answer a question of the user's, so they are shown even where they pass.
_ANSWERS = ("gpu", "runs on", "routing", "model")


def _print_report(report: "Report", *, is_one_of_many: bool) -> None:
    from feedstock_gen.verify import summary

    checks = [check for check in report.checks if check.applies or console.verbose()]
    if is_one_of_many and not console.verbose():
        print(f"{report.file}: {summary.tally([report])}")
        checks = [c for c in checks if c.status != "passed" or c.name.startswith(_ANSWERS)]
    else:
        print(report.file)
    console.print_table((), [(c.status, c.name, c.explanation) for c in checks], "  ")
    print(end="\n" if checks else "")


def _model_on(query: "Query", machine: "Machine", release: str | None) -> "Report":
    from feedstock_gen.choose.runtime import runtime_for
    from feedstock_gen.model.checks import Check
    from feedstock_gen.verify.results import Report

    chosen = runtime_for(query.project, machine, release)
    if isinstance(chosen, Check):
        return Report(str(query.file.path), (chosen,))
    report = query.report(found=chosen[0], runtime=chosen[1])
    return replace(report, model={**(report.model or {}), "machine": machine.name})


def verify(
    context: typer.Context,
    packages: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PACKAGE]...",
            help="A .conda or .tar.bz2 file, or a channel folder.",
            show_default=False,
        ),
    ] = None,
    prefix: Annotated[
        Path | None,
        typer.Option("--prefix", metavar="ENV", help="An installed environment; needs no network."),
    ] = None,
    gpu: Annotated[
        bool, typer.Option("--gpu", help="Run it on this machine's GPU; a fallback fails.")
    ] = False,
    machine: Annotated[
        list[str] | None,
        typer.Option(
            "--for",
            metavar="MACHINE",
            help="Ask whether it runs there, or what a channel gives it: here, a100,driver=550, "
            "fleet. With --model alone, judge for the TensorRT that it would get. May be repeated.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            "--model", metavar="M.onnx", help="Ask whether TensorRT runs this model whole."
        ),
    ] = None,
    tensorrt: Annotated[
        str | None,
        typer.Option("--tensorrt", metavar="R", help="The TensorRT release to judge --model for."),
    ] = None,
    provider_options: Annotated[
        list[str] | None,
        typer.Option(
            "--provider-option", metavar="NAME=VALUE", help="An option of the TensorRT provider."
        ),
    ] = None,
    shapes: Annotated[
        list[str] | None,
        typer.Option(
            "--shape", metavar="NAME=MIN:OPT:MAX", help="The range of a size of --model's inputs."
        ),
    ] = None,
    save_options: Annotated[
        Path | None,
        typer.Option(
            "--save-options", metavar="FILE", help="Write the provider list for --model, as JSON."
        ),
    ] = None,
    inputs: Annotated[
        Path | None,
        typer.Option("--inputs", metavar="FILE.npz", help="The inputs for --gpu --model."),
    ] = None,
    save_shapes: Annotated[
        Path | None,
        typer.Option(
            "--save-shapes", metavar="OUT.onnx", help="Only write --model with its sizes named."
        ),
    ] = None,
    archive_only: Annotated[
        bool, typer.Option("--archive-only", help="Solve, download and install nothing.")
    ] = False,
    no_install: Annotated[
        bool, typer.Option("--no-install", help="Solve, but install and load nothing.")
    ] = False,
    channel: options.ExtraChannels = None,
    cache_dir: options.CacheDir = None,
    as_json: options.Json = False,
    as_markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown, with hashes, for a pull request.")
    ] = False,
) -> None:
    """Prove that packages do what their build strings say, and that TensorRT runs a model."""
    if (packages and prefix) or not (packages or prefix or model):
        raise InputError(
            "verify takes either packages or --prefix ENV, or --model M.onnx alone",
            "For all that you have built: `feedstock-gen verify output`.",
        )
    if gpu and not (packages or prefix):
        raise InputError(
            "--gpu needs an ONNX Runtime to run the model with", "Give a package, or --prefix ENV."
        )
    for_model = {
        "--tensorrt": tensorrt,
        "--provider-option": provider_options,
        "--shape": shapes,
        "--save-options": save_options,
    }
    for option in (name for name, value in for_model.items() if value and not model):
        raise InputError(f"{option} needs --model")
    if tensorrt and gpu:
        raise InputError("--tensorrt cannot go with --gpu, which runs the installed TensorRT")
    if save_shapes and (packages or prefix or machine or shapes or save_options):
        raise InputError("--save-shapes goes with --model alone")
    if as_json and as_markdown:
        raise InputError("--json cannot go with --markdown")
    if inputs and not (gpu and model):
        raise InputError("--inputs needs --gpu and --model")
    if (archive_only or no_install) and (gpu or prefix):
        option = "--archive-only" if archive_only else "--no-install"
        raise InputError(f"{option} cannot go with {'--gpu' if gpu else '--prefix'}")

    from feedstock_gen.channels.solver import Solver
    from feedstock_gen.tools.machine import machines_named
    from feedstock_gen.verify import driver, summary

    project = options.open_project(context, needs_jobs=False)
    if model and save_shapes:
        from feedstock_gen.verify.models.query import Query

        Query(project, model).model().save_with_shapes(save_shapes)
        console.say(f"Wrote {save_shapes}.")
        return
    machines = machines_named(machine or (), project.variants)
    solver = None
    if packages and not archive_only:
        solver = Solver(options.channels_of(project, channel).addresses)
    job_summary = os.environ.get("GITHUB_STEP_SUMMARY")
    left_out: dict[str, list[str]] = {}
    with progress() as reporter:
        query = None
        if model:
            from feedstock_gen.verify.models.query import Query

            query = Query(
                project,
                model,
                # For a machine, the release is one more demand on what it gets.
                None if machines and not (packages or prefix) else tensorrt,
                provider_options or (),
                reporter.step,
                shapes=shapes or (),
                options_file=save_options,
            )
            if gpu:
                query.prepare_run(inputs)
        settings = driver.Settings(
            project=project,
            cache=Cache.at(cache_dir),
            solver=solver,
            output=options.output_folder(context, None) if solver else None,
            gpu=gpu,
            model=query,
            archive_only=archive_only,
            say=reporter.step,
            install=not no_install,
            machines=machines,
            hashes=as_markdown or bool(job_summary),
        )
        if prefix:
            reports, left_out = driver.examine_prefix(settings, prefix)
        elif query and not packages:
            reports = [_model_on(query, each, tensorrt) for each in machines] or [query.report()]
        else:
            reports = driver.verify_files(settings, packages or ())

    saved = query.save_options(reports) if query and save_options else None
    notes = summary.left_out_lines(left_out, most=sys.maxsize if console.verbose() else 5)
    if as_json:
        console.print_json(summary.as_json(reports) | ({"left_out": left_out} if prefix else {}))
    elif as_markdown:
        print(summary.markdown(reports, notes), end="")
    else:
        for report in reports:
            _print_report(report, is_one_of_many=len(reports) > _MOST_SHOWN_WHOLE)
        print(*notes, summary.tally(reports), sep="\n")
    if saved:
        console.say(saved)
    if job_summary:
        with open(job_summary, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(summary.markdown(reports, notes))
    if summary.has_failure(reports):
        raise typer.Exit(1)
