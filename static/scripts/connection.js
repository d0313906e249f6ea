// The session with the server. One request is out at a time, so a dragged slider never builds a queue.
// After a dropped connection it opens a new session, on whichever server answers.

const pause = (seconds) => new Promise((resume) => setTimeout(resume, 1000 * seconds));

// A hidden tab takes no place back until it is looked at.
const shown = () => document.hidden && new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));

export class Connection {
  waiting = [];
  asked = null;
  link = null;
  serial = 0;
  seen = 0;

  constructor(slug, handlers) {
    this.slug = slug;
    this.handlers = handlers;
  }

  async open() {
    for (let attempt = 0; ; attempt++) {
      try {
        const reply = await fetch("ticket");
        if (reply.status === 503) this.handlers.trouble("Every place is taken. Waiting for one…");
        if (reply.ok) return await this.join((await reply.json()).token);
      } catch {
        this.handlers.trouble("The server cannot be reached. Trying again…");
      }
      await pause(Math.min(5, 0.3 * 2 ** attempt) * (0.5 + Math.random()));
    }
  }

  async join(token) {
    const address = new URL("socket", location.href).href.replace(/^http/, "ws");
    const session = await Bokeh.require("client/connection").pull_session(address, token, `page=${this.slug}`);
    const connection = session._connection;
    this.socket = connection.socket;
    this.socket.addEventListener("close", async () => {
      connection.close(); // or Bokeh would try to resume a session that the server has dropped
      if (this.asked?.action === "change" || this.asked?.action === "upload") this.waiting.unshift(this.asked);
      this.link = this.asked = null;
      this.handlers.trouble("The connection was lost. Reconnecting…");
      await pause(0.1 + 0.5 * Math.random()); // a whole class does not knock at once
      await shown();
      this.open();
    });
    this.link = session.document.roots()[0];
    this.link.properties.frame.change.connect(() => this.receive(JSON.parse(this.link.frame)));
    this.seen = 0;
    this.handlers.trouble("");
    this.waiting.unshift(...this.handlers.opening());
    this.flush();
  }

  ask(request) {
    const last = this.waiting.at(-1);
    if (request.action === "change" && last?.action === "change") Object.assign(last.changes, request.changes);
    else this.waiting.push(request);
    this.flush();
  }

  // Whether a setting has a newer value on its way than the server has answered.
  isChanging(name) {
    return [this.asked, ...this.waiting].some((request) => request?.changes && name in request.changes);
  }

  flush() {
    if (this.link && !this.asked && this.waiting.length) {
      this.asked = { ...this.waiting.shift(), id: ++this.serial };
      this.link.request = JSON.stringify({ ...this.asked, seen: this.seen });
    }
    document.body.classList.toggle("busy", Boolean(this.asked) || this.waiting.length > 0);
  }

  async receive(frame) {
    const answered = frame.answers ? this.asked : null;
    if (answered) this.asked = null;
    const painted = this.handlers.frame(frame, answered);
    this.flush();
    await painted;
    // The server sends nothing more until frames are acknowledged; every other one is enough.
    if (frame.count > this.seen + 1 || answered) {
      this.seen = Math.max(this.seen, frame.count);
      if (this.link) this.link.request = JSON.stringify({ seen: this.seen });
    }
  }
}
