"""Pieces of HTML for the pages' text slots. Whatever is not `Markup` already is escaped."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup


def html(template: str, *values: object, **named: object) -> Markup:
    """Fill a literal template as `str.format` does: ``html("The mean is <b>{:.2f}</b>.", mean)``."""
    return Markup(template).format(*values, **named)


def coloured(text: object, colour: str) -> Markup:
    """Text underlined in a parametrisation's colour."""
    return html('<b class="key" style="--key: var(--{})">{}</b>', colour, text)


def note(text: object, kind: str = "info") -> Markup:
    """A boxed remark; `kind` is "info", "warning" or "good"."""
    return html('<p class="note {}">{}</p>', kind, text)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], label: str = "Results") -> Markup:
    """A table whose first column names each row."""
    head = Markup().join(html('<th scope="col">{}</th>', cell) for cell in header)
    body = Markup().join(
        html('<tr><th scope="row">{}</th>{}</tr>', first, Markup().join(html("<td>{}</td>", c) for c in rest))
        for first, *rest in rows
    )
    return html(
        '<div class="table" role="group" aria-label="{}" tabindex="0">'
        "<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>",
        label,
        head,
        body,
    )
