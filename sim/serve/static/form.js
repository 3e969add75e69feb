// The Set-up panel. It shows the text's outline, or one fighter's sheet, and asks for changes to the text.
import { $, button, fill, h } from "./dom.js";
import { field } from "./fields.js";
import { startNew } from "./files.js";
import { showQuestions } from "./questions.js";
import { showRules } from "./rules.js";
import { showSheet } from "./sheet.js";
import { showSide } from "./sides.js";

export function showForm(bench) {
  const { outline, unreadable, seat, sheet } = bench;
  fill($("form"),
    h("p", { hidden: !unreadable }, "The form is back once the mistake under Text is mended."),
    outline && h("div", { inert: unreadable, class: unreadable && "idle" }, sheet ? showSheet(bench, seat, sheet) : h("div", {},
      h("div", { class: "row wrap" },
        field("title", "Your question", outline.title, typed => bench.change("set_key", { key: "title", typed }),
          { placeholder: "Your question, as a title", class: "title" }),
        button(`Game: ${outline.system}`, startNew, { title: "Start anew in another game" })),
      showSide(bench, "a"), showSide(bench, "b"),
      h("p", { class: "small", hidden: outline.matchups < 2 }, `This is the first of ${outline.matchups} matchups under Text.`),
      showRules(bench), showQuestions(bench))));
}
