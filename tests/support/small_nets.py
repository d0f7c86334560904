"""Shorthand for the small nets of hand-worked tests."""

from gnsim import And, Chart, Net, Or, Place, Simulation, Token, Transition, W


def one_transition(matrix, tokens, places=(), net=None, **options):
    """A net of the single transition Z. A token may be written "name@place"."""
    tokens = [Token(*token.split("@")) if isinstance(token, str) else token for token in tokens]
    return Net(
        "test", transitions=[Transition("Z", matrix, **options)], places=places, tokens=tokens, **(net or {})
    )


def where(marking):
    """A marking as text, such as "a:xy b:z", with the places in alphabetical order."""
    held = sorted((place, tokens) for place, tokens in marking.items() if tokens)
    return " ".join(f"{place}:{''.join(token.name for token in tokens)}" for place, tokens in held)


def trace(net, steps):
    """The marking after each of the first steps."""
    sim = Simulation(net)
    return [where(sim.step().marking) for _ in range(steps)]


def after(net, steps=None, **options):
    """A simulation that has made the steps, or run to its end."""
    sim = Simulation(net, **options)
    sim.run(steps)
    return sim


AWKWARD = [
    "a_b & c%",
    "$x^2$ #1 {y}",
    "\\input{x} \\N \\",
    '<img src=x onerror="alert(1)"> ]]> &amp;',
    "[bold red]x",
    "Вход",
    "ζ′₁ Ωμέγα",
    "=1+1",
    "日本 é ł",
]
MARKUP = "</script></svg><script>window.hacked = 1</script><!-- \x1b[2J \\end{document}"


def awkward_net():
    """Every name, value and description is something that some format would like to interpret."""
    w = W(MARKUP, lambda token: True)
    outputs = {name: f"→{name}" for name in AWKWARD}
    z = Transition(
        "<T_1> & $",
        {name: {output: w} for name, output in outputs.items()},
        condition=Or(And(*AWKWARD[:2]), *AWKWARD[2:]),
        capacities={AWKWARD[0]: {outputs[AWKWARD[0]]: 2}},
        description=MARKUP,
    )
    return Net(
        "Сеть <i> 100%",
        description=MARKUP,
        transitions=[z],
        places=[
            Place(name, on_arrival=lambda _: {MARKUP: MARKUP, "$\\x$": 1}, description=MARKUP)
            for name in outputs.values()
        ],
        tokens=[Token(name, name, {name: name}, description=MARKUP) for name in AWKWARD],
        charts=[Chart(MARKUP + "$\\x$", ["$\\x$"], places=[AWKWARD[1]])],
    )
