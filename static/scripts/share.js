// The "Take it away" dialog.
import { bytes } from "./chart.js";

const part = (name) => document.querySelector(`#share-${name}`);

export function setUpSharing(connection, charts) {
  part("open").onclick = () => {
    part("link").value = location.href;
    part("status").textContent = "";
    const shown = [...charts].filter(([, chart]) => !chart.figure.hidden && chart.pieces);
    const options = shown.map(([name, chart]) => new Option(chart.pieces.frame.title, name));
    part("chart").replaceChildren(new Option("All the charts", ""), ...options);
    document.querySelector("[data-export=nc]").hidden = document.querySelector("#run")?.hidden ?? true;
    document.querySelector("#share").showModal();
    // Paused, so that the steps in the command are those of the files.
    connection.ask({ action: "pause" });
    connection.ask({ action: "recipe" });
  };
  part("copy").onclick = () => {
    part("link").select();
    // Unlike the clipboard API, this works on a classroom's plain HTTP address.
    part("status").textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy.";
  };
  for (const button of document.querySelectorAll("[data-export]")) {
    button.onclick = () => {
      part("status").textContent = "Preparing the file…";
      connection.ask({ action: "export", kind: button.dataset.export, chart: part("chart").value });
    };
  }
}

export function showShared(frame, answered) {
  for (const [name, text] of Object.entries(frame.recipe ?? {})) {
    part(name).hidden = !text;
    part(name).querySelector("pre").textContent = text;
  }
  if (answered?.action === "export") part("status").textContent = frame.notices.join(" ");
  if (frame.file) {
    const href = URL.createObjectURL(new Blob([bytes(frame.file.content)]));
    Object.assign(document.createElement("a"), { href, download: frame.file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
