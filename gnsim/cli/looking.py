"""The commands about a net's definition: draw, check, convert and models."""

from pathlib import Path
from typing import Annotated

import typer

import gnsim
from gnsim.cli.shared import ModelArgument, Seed, Settings, console, load, say, wrote

_MOST_FINDINGS = 100

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="The file to write.")
]


def draw(
    model: ModelArgument,
    output: Output,
    step: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Show the tokens after this step.")
    ] = None,
    settings: Settings = None,
    seed: Seed = 0,
) -> None:
    """Draw a net as svg, png, pdf, dot or tex, or its run as gif."""
    from gnsim.view.drawing import FORMATS, MOST_GIF_FRAMES

    format = output.suffix.lower()[1:]
    if format not in FORMATS:
        raise typer.BadParameter(f"the name must end in one of .{', .'.join(FORMATS)}", param_hint="--output")
    net = load(model, settings, seed)
    if step is None and format != "gif":
        wrote(gnsim.draw(net, output))
        return
    sim = gnsim.Simulation(net, seed=seed, record=format == "gif")
    outcome = sim.run(step, at_most=MOST_GIF_FRAMES + 1 if format == "gif" else None)
    if step is not None and outcome.reason == "duration":
        raise gnsim.GNError(f"There is no step {step}: the net's duration ends after step {sim.steps}.")
    wrote(gnsim.draw(sim, output))


def check(model: ModelArgument, settings: Settings = None) -> None:
    """Find mistakes without running the net. A sound one prints nothing."""
    findings = gnsim.check(load(model, settings))
    for finding in findings[:_MOST_FINDINGS]:
        say(
            f"{finding.severity}: {finding.part}",
            "bold red" if finding.severity == "error" else "bold yellow",
        )
        say(f"  {finding.reason}\n  {finding.fix}")
    if len(findings) > _MOST_FINDINGS:
        say(f"And {len(findings) - _MOST_FINDINGS:,} more.")
    if any(finding.severity == "error" for finding in findings):
        raise typer.Exit(1)


def convert(
    model: ModelArgument,
    output: Output,
    settings: Settings = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the output if it exists.")] = False,
) -> None:
    """Convert to or from GN IDE's .xml and OnlineGN's .json."""
    from gnsim import formats

    is_foreign = Path(model).suffix.lower() in formats.SUFFIXES and not settings
    conversion = formats.convert(model if is_foreign else load(model, settings), output, overwrite=force)
    wrote(output)
    for title, notes in (("Still to port:", conversion.to_port), ("Not carried over:", conversion.dropped)):
        if notes:
            say(title, "bold")
            say("\n".join(f"  - {note}" for note in notes))


def models() -> None:
    """List the bundled models and their parameters."""
    from rich.padding import Padding
    from rich.table import Table

    from gnsim.loading import bundled_models, find_model
    from gnsim.view.terminal import plain

    for name in bundled_models():
        model = find_model(name)
        console().print(
            plain(name, "bold"), plain(f" {(model.function.__doc__ or '').partition(chr(10))[0]}")
        )
        grid = Table.grid(padding=(0, 2))
        for parameter in model.parameters.values():
            default = parameter.default
            shown = (
                "…"
                if isinstance(default, dict)
                else ",".join(default)
                if isinstance(default, tuple)
                else default
            )
            grid.add_row(plain(f"{parameter.name}={shown}", "cyan"), plain(parameter.description))
        console().print(Padding(grid, (0, 0, 1, 2), expand=False))
    say("Set a parameter with --set, as in: gnsim run bank --set tellers=2", "dim")
