"""/explore built the usual way, for benchmarks.load: Panel widgets, a DynamicMap and a Pipe for each plot,
and a periodic callback. It computes with the same code, so only the way of serving differs."""

import holoviews as hv
import numpy as np
import panel as pn
from tornado.netutil import bind_sockets

from bkapp.charts.model import Area, Line, Points
from bkapp.charts.palette import COLOURS
from bkapp.pages.explore import PAGE

PLOTS = ("chosen", "physical", "density")  # those that a change of ε, or a frame, alters


def element(data):
    colour, points = COLOURS[data.colour][0], {"x": data.x, "y": data.y}
    if isinstance(data, Area):
        last = np.flatnonzero(np.isfinite(data.x))[-1] + 1  # HoloViews takes NaN only between polygons
        polygons = hv.Polygons([{"x": data.x[:last], "y": data.y[:last]}])
        return polygons.opts(color=colour, alpha=data.alpha, line_width=0)
    if isinstance(data, Line):
        return hv.Curve(points, "x", "y").opts(color=colour, line_width=data.width)
    return hv.Points(points).opts(color=colour, size=data.size)


def overlay(data):
    layers = [element(layer) for layer in data.layers if isinstance(layer, Area | Line | Points)]
    return hv.Overlay(layers).opts(title=data.title, xlabel=data.x.label, ylabel=data.y.label)


class Explorer:
    def __init__(self):
        self.epsilon = pn.widgets.FloatSlider(start=1e-6, end=1, value=0.1)
        self.playing = pn.widgets.Toggle(value=False)
        self.status, self.texts, self.frames = pn.pane.Str(), pn.pane.HTML(), 0
        self.prepare()
        view = self.view()
        # A frame sends only the layer that moves.
        self.stills = {name: hv.streams.Pipe(self.still.charts[name]) for name in PLOTS}
        self.pipes = {name: hv.streams.Pipe(view.charts[name].layers[-1]) for name in PLOTS}
        plots = [
            hv.DynamicMap(overlay, streams=[self.stills[name]])
            * hv.DynamicMap(element, streams=[self.pipes[name]])
            for name in PLOTS
        ]
        self.layout = pn.Column(self.epsilon, self.playing, pn.Row(*plots), self.texts, self.status)
        self.epsilon.param.watch(self.change, "value")
        pn.state.add_periodic_callback(self.step, 100)

    def prepare(self):
        self.settings = PAGE.settings(epsilon=self.epsilon.value)
        self.problem = PAGE.prepare(self.settings, None)
        self.still, self.run = PAGE.draw(self.settings, self.problem), PAGE.start(self.problem)

    def change(self, _event):
        self.prepare()
        with pn.io.hold():
            for name, pipe in self.stills.items():
                pipe.send(self.still.charts[name])
            self.show()

    def view(self):
        return self.still | PAGE.draw_run(self.settings, self.problem, self.run, self.still)

    def step(self):
        if self.playing.value:
            run = PAGE.start(self.problem) if self.run.finished else self.run
            self.run = run.advanced(PAGE.pace * run.chains["band"].target.thin)
            self.show()

    def show(self):
        view = self.view()
        self.frames += 1
        with pn.io.hold():
            for name, pipe in self.pipes.items():
                pipe.send(view.charts[name].layers[-1])
            self.texts.object = view.texts["table"] + view.texts["finding"]
            self.status.object = f"frame {self.frames} at {self.settings.epsilon};"


if __name__ == "__main__":
    hv.extension("bokeh")
    PAGE.finished_view(PAGE.settings())
    (free,) = bind_sockets(0, "127.0.0.1")
    port = free.getsockname()[1]
    free.close()
    options = {"port": port, "address": "127.0.0.1", "show": False, "start": False, "verbose": False}
    server = pn.serve({"usual": lambda: Explorer().layout}, **options)
    server.start()
    print(f"The usual explorer is ready at http://127.0.0.1:{port}/", flush=True)
    server.io_loop.start()
