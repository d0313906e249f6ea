"""What a band's page says: the finding, the special cases, the formulas and the table."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from bkcore.bands.band import DISTANCE, SOLVED_FOR_FIRST
from bkcore.bands.conditional import Conditional
from bkcore.bands.density import Density, divergence
from bkcore.comparison import Difference, comparable
from bkcore.sampling.run import Run

from .. import mathml
from ..markup import coloured, html, note, table
from ..plots.densities import Compared, free_symbol, free_unit
from .runs import marked, with_error


def _figure(value: float, spread: float, decimals: int = 3) -> str:
    """A number with the decimals that its distribution's spread calls for."""
    return f"{value:z.{decimals}f}" if 0.02 < spread < 1e4 else f"{value:z.{decimals + 1}g}"


def finding(exact: Conditional, colour: str, plain: Conditional, name: str) -> Markup:
    """`plain` is the linear band in the physical variables; `name` describes this one."""
    symbol, unit, limit = free_symbol(exact), free_unit(exact), exact.limit
    subject = coloured(name, colour)
    shown = exact.density if exact.averaged else limit.density
    if shown is None:
        text = "With {}, there is <b>no density in the limit</b>: it grows without bound at {} = {:.4g} {}."
        return html(
            text + " Shrink ε, and the probability creeps onto that one point.",
            subject,
            symbol,
            limit.pole,
            unit,
        )
    if limit.status == "undefined" and not exact.averaged:
        text = "With {}, the change-of-variables formula is <b>undefined</b> on the whole curve."
        return html(
            text + " The band still exists, and closes on a mean of <b>{}</b> {}.",
            subject,
            _figure(shown.mean, shown.sd),
            unit,
        )
    # Two symmetric answers can share a mean; then their spread tells them apart.
    same = plain.density and divergence(plain.density, shown) < 1e-9
    by_spread = not same and plain.mean is not None and abs(plain.mean - shown.mean) < 0.01 * shown.sd
    moment, noun = ("sd", "a standard deviation") if by_spread else ("mean", "a mean")
    start = html(
        "With {}, {} has {} of <b>{}</b> {}",
        subject,
        symbol,
        noun,
        _figure(getattr(shown, moment), shown.sd),
        unit,
    ).rstrip()
    if not exact.averaged:
        start += " as ε → 0"
        # The chains and their histogram are at this ε, which may be far from the limit.
        if (
            exact.density
            and abs((now := getattr(exact.density, moment)) - getattr(shown, moment)) > 0.05 * shown.sd
        ):
            start += f" ({_figure(now, shown.sd)} at ε = {exact.epsilon:g}, where the chains run)"
    if plain.density is None:
        return start + "."
    if same:
        return start + ", as in the physical variables. Change the variables or the path, and it can move."
    text = ". The same prior and constraint give <b>{}</b> {} in the {}{}."
    physical = coloured(
        "physical variables", "velocity" if exact.averaged or exact.space.path == "linear" else "muted"
    )
    how = " on the linear path" * (exact.space.path != "linear" and not exact.averaged)
    return start + html(text, _figure(getattr(plain, moment), shown.sd), unit, physical, how)


def disagreement(exact: Conditional, run: Run) -> Markup:
    """A warning if the chains and the exact density, which check each other, really differ."""
    if not (exact.density and run.finished and comparable(run)):
        return Markup()
    mean, error = run.summaries["band"].mean[0], run.summaries["band"].mcse[0]
    if not Difference(mean - exact.density.mean, error).resolved:
        return Markup()
    text = (
        f"The chains’ mean, {with_error(mean, error)}, differs from the exact {exact.density.mean:.6g} by "
        "more than Monte Carlo noise. They may have missed part of the band: do not trust their histogram."
    )
    return note(text, "warning")


def beside_typed(exact: Conditional, typed: Conditional | None) -> Markup:
    """A sentence on the limit for the equation's own two sides, where that differs from the default's."""
    if typed is None:
        return Markup()
    start = html(
        " Taken <b>as typed</b>, the band is <code>{}</code>, and ",
        (typed.band or "").replace("epsilon", "ε"),
    )
    if typed.density is None:
        return start + html("its limit is {}.", typed.status)
    own, other = exact.limit.density, typed.density
    by_spread = own is not None and abs(own.mean - other.mean) < 0.01 * own.sd
    noun, value = ("standard deviation", other.sd) if by_spread else ("mean", other.mean)
    return start + html("the {} is <b>{}</b>.", noun, _figure(value, other.sd))


_AVERAGED = (
    "Averaging conditions on nothing, so there is no band: the chains roam the whole prior, and the cells "
    "of each draw are averaged. It moves slowness the opposite way from tying."
)
_NO_DENSITY = {
    "improper": "Improper: near one point of the curve the band’s width grows at least as fast as "
    "1/distance, so the limit has no finite area and is drawn on an arbitrary scale. "
    "The band at this ε still has a proper density.",
    "undefined": "Undefined: g is level across the whole curve, so the rule divides by zero. "
    "The band closes all the same, as a root of ε, and its own limit is what is drawn.",
}
_FOLD = "This map is not one-to-one: it folds the box, so two models share each pair of new coordinates. "
_ONE_SIDE = "The band is kept to the curve’s side of the fold; tick “Include the mirror” to add the other."
_BOTH_SIDES = "The band is taken on both sides of the fold."
_OTHER_CURVE = "The band also catches another curve, where g is zero too. The density counts both."
_BLOCK = (
    "The pictures show two cells. Each of the {} after the first is tied to it by the same band, so the "
    "band’s width counts that many times. Where the box clips the band it then matters greatly: "
    "shrink ε to reach the limit."
)


def remarks(exact: Conditional) -> Markup:
    limit, space = exact.limit, exact.space
    if exact.averaged:
        return note(_AVERAGED)
    said = [note(_NO_DENSITY[limit.status], "warning")] if limit.status in _NO_DENSITY else []
    if space.folds:
        said.append(note(_FOLD + (_ONE_SIDE if space.band.sheet else _BOTH_SIDES)))
    if limit.other_curve:
        said.append(note(_OTHER_CURVE))
    if space.constraint.cells > 2:
        said.append(note(_BLOCK.format(space.constraint.cells - 1)))
    return Markup().join(said)


def equations(exact: Conditional) -> Markup:
    """The band's inequality and the density that it leaves."""
    space = exact.space
    free = mathml.symbol(free_symbol(exact))
    first, second = map(mathml.symbol, space.parametrisation.symbols)
    if exact.averaged:
        mean = html(
            "<mfrac><mn>1</mn><mn>{}</mn></mfrac><mo>∑</mo><msub><mi>n</mi><mi>i</mi></msub>",
            space.constraint.cells,
        )
        return _equation(
            "The block’s value, where n is a cell in the chosen variable",
            html("<mi>n</mi><mo>=</mo>{}", mean),
        )
    names = {"n1": first, "n2": second} | dict(
        zip(("v1", "v2"), map(mathml.symbol, space.constraint.symbols), strict=True)
    )
    if space.path == "inverse":  # its band is in the physical variables, whatever the parametrisation
        first, second = names["v1"], names["v2"]
    across, along = (first, second) if space.band.sides == SOLVED_FOR_FIRST else (second, first)
    names |= {"l": across, "r": html("<mi>f</mi><mrow><mo>(</mo>{}<mo>)</mo></mrow>", along)}
    distance = html(
        "<mtext>distance from the curve in (</mtext>{}<mo>,</mo>{}<mtext>)</mtext>", first, second
    )
    function = html("<mrow><mo>|</mo>{}<mo>|</mo></mrow>", mathml.typeset(space.written, names))
    band = html(
        "{}<mo>&lt;</mo>{}",
        distance if space.band.sides == DISTANCE else function,
        mathml.number(exact.epsilon or 0.0),
    )

    dependent = mathml.symbol(space.constraint.symbols[1 - space.curve.free])
    width = html("<mrow><mo>|</mo><mi>∂</mi><mi>g</mi><mo>/</mo><mi>∂</mi>{}<mo>|</mo></mrow>", dependent)
    if space.constraint.cells > 2:
        width = html("<msup>{}<mn>{}</mn></msup>", width, space.constraint.cells - 1)
    rule = html(
        "<mi>q</mi><mrow><mo>(</mo>{}<mo>)</mo></mrow><mo>∝</mo><mfrac><mi>p</mi>{}</mfrac>", free, width
    )
    solved = space.band.sides >= 0 and space.band.sides != DISTANCE
    caption = "The band, |g| < ε" + (", where f is the curve" if solved else "")
    return _equation(caption, band) + _equation(
        "The prior p times the band’s width", rule + _outcome(exact, free)
    )


def _equation(caption: str, content: Markup) -> Markup:
    box = '<div class="equation" role="group" aria-label="{0}" tabindex="0"><math>{1}</math></div>'
    return html('<p class="caption">{0}</p>' + box, caption, content)


def _outcome(exact: Conditional, free: Markup) -> Markup:
    """The limit as a power of the free variable, or of the distance from its pole, if it is one."""
    limit = exact.limit
    x = exact.space.curve.points[0][::8]
    base = x if limit.pole is None else np.abs(x - limit.pole)
    weight = limit.weight(x)
    if (base > 0).all() and (weight > 0).all() and np.isfinite(weight).all() and not limit.other_curve:
        power, offset = np.polyfit(np.log(base), np.log(weight), 1)
        if np.abs(np.log(weight) - power * np.log(base) - offset).max() < 1e-5:
            if limit.pole is not None:
                free = html(
                    "<mrow><mo>|</mo>{}<mo>−</mo>{}<mo>|</mo></mrow>", free, mathml.number(limit.pole)
                )
            exponent = round(float(power), 4)
            result = (
                html("<msup>{}{}</msup>", free, mathml.number(exponent)) if exponent else html("<mn>1</mn>")
            )
            lead = (
                "<mtext>&nbsp;is undefined; the band gives&nbsp;</mtext>"
                if limit.status == "undefined"
                else "<mo>∝</mo>"
            )
            return html(lead + "{}", result)
    return html("<mtext>&nbsp;is undefined</mtext>") if limit.status == "undefined" else Markup()


def statistics_rows(
    exact: Conditional, colour: str, others: Sequence[Compared], plain: Conditional
) -> list[list[object]]:
    def row(label: object, density: Density | None, status: str) -> list[object]:
        if density is None:
            return [label, status, "–", "–", "–"]
        apart = divergence(plain.density, density) if plain.density else np.nan
        mode = ", ".join(_figure(each, density.sd) for each in density.modes[:3]) or "flat"
        mode += ", …" * (len(density.modes) > 3)
        shown = "–" if np.isnan(apart) else "∞" if np.isinf(apart) else f"{apart:z.4f}"
        return [label, *(_figure(value, density.sd, 4) for value in (density.mean, density.sd)), mode, shown]

    rows = [row(coloured(label, name), each.density, each.status) for label, name, each in others]
    label = exact.space.parametrisation.label
    if exact.averaged:
        return [*rows, row(coloured(label, colour), exact.density, "")]
    limit = exact.limit
    label += ", the band’s own limit" if limit.status == "undefined" else ", limit"
    rows.append(row(coloured(label, colour), limit.density, limit.status))
    return [*rows, row(f"…exact at ε = {exact.epsilon:g}", exact.density, "")]


def statistics(exact: Conditional, rows: list[list[object]], run: Run) -> Markup:
    summary = run.summaries.get("band")
    label = marked(run, "…chains")
    sampled = ["–", "–"]
    if summary:
        mean, error, sd = (
            _figure(each[0], summary.sd[0], 4) for each in (summary.mean, summary.mcse, summary.sd)
        )
        sampled = [f"{mean} ± {error}", sd]
    symbol, unit = free_symbol(exact), free_unit(exact)
    header = [
        f"{symbol} ({unit})" if unit else symbol,
        "Mean",
        "sd",
        f"MAP per unit {symbol}",
        "KL from physical",
    ]
    return table(header, [*rows, [label, *sampled, "", ""]])
