import { exported, importFile } from "../../api.js";
import { fill, h } from "../../dom.js";
import { erase } from "../../parts/acts.js";
import { action, field, form, input, row, submit } from "../../parts/controls.js";
import { recount } from "../../parts/masthead.js";
import { facts, failure, more, note, section } from "../../parts/states.js";
import { session } from "../../session.js";
import { count, memories } from "../../words.js";

const tally = ({ added, skipped, rejected }) =>
  `${memories(added)} added, ${skipped} already known, ${rejected} unreadable.`;

function outcome(report) {
  return [
    report.status === "done"
      ? h("p", h("b", "Imported. "), tally(report))
      : [failure({ message: report.error }), h("p", tally(report))],
    report.pending > 0 && h("p.quiet", "Beliefs will appear as the turns are read."),
    report.warnings.map((warning) => note(warning)),
    report.problems.length > 0 &&
      more(count(report.problems.length, "problem"), () =>
        facts(report.problems.map(({ position, detail }) => [position, detail])),
      ),
  ];
}

function importing() {
  const state = h("div.stack", { role: "status" });
  const show = (text, share) =>
    fill(state, h("progress", { value: share, max: 1, "aria-label": "Import" }), h("p.quiet", text));
  const send = async ({ file }) => {
    try {
      const report = await importFile(
        file,
        (share) => show("Sending the file", share),
        (now) => show(tally(now), now.progress),
      );
      fill(state, outcome(report));
      recount();
    } catch (error) {
      fill(state);
      throw error;
    }
  };
  return [
    form("row", send, field("File", input("file", { type: "file", required: true })), submit("Import", "")),
    state,
  ];
}

async function download() {
  const href = URL.createObjectURL(await exported());
  h("a", { href, download: `trodden-${new Date().toISOString().slice(0, 10)}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function eraseEverything() {
  const before = h(
    "p",
    "All that is remembered for ",
    h("b", session.me.name ?? session.me.id),
    ". Keys and hooks stay.",
  );
  const after = () =>
    field(
      "Type “erase” to go on",
      input("sure", { required: true, pattern: "\\s*[Ee]rase\\s*", title: "The word erase" }),
    );
  return erase("Erase everything?", { everything: true }, { before, after, next: "#/" });
}

export const data = () => [
  section("Import", "An export of ChatGPT, Claude, Mem0 or Trodden. Sending it twice adds nothing.", importing()),
  section(
    "Export",
    "All of it, with what is revoked or held back, as JSON Lines.",
    row(action("Download everything", download)),
  ),
  section(
    "Erase",
    "You see what will go before anything does.",
    row(action("Erase everything", eraseEverything, "wary")),
  ),
];
