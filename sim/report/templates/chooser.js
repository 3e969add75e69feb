// The controls that pick one set-up. Every figure and verdict comes with the page.
function setUpChooser(section) {
  const { keys, variants, stats, lead, scores, setups, start } = JSON.parse(section.querySelector("script").textContent);
  const [form, table, title, bars] = ["form", "table", "figcaption", ".bars"].map((part) => section.querySelector(part));

  function control(name, label, choices, usual) {
    const select = make("select", { name }, ...choices.map(([value, text]) => make("option", { value }, text)));
    select.value = choices.some(([value]) => value === asked(name)) ? asked(name) : usual;
    form.append(make("label", {}, make("span", { className: "small" }, label), select));
    return select;
  }

  const picks = keys.map(({ key, name, values }, n) =>
    control(key, name, values.map((one) => [one, one]), values[setups[start][0][n]]),
  );
  const charted = control("chart", "chart of", stats.map(({ key, name }) => [key, name]), lead);

  // Some choices never meet. The one that was just made then stays, and the others give way.
  function nearest(kept) {
    const fit = ([places]) => places.reduce((sum, at, n) => sum + (at === picks[n].selectedIndex) * (n === kept ? 99 : 1), 0);
    return setups.reduce((best, one) => (fit(one) > fit(best) ? one : best));
  }

  function showScorecard(rows) {
    const heading = (text) => make("th", { scope: "col" }, text);
    const score = ([text, note, way]) => make("td", { className: way }, `${text || "–"} `, make("small", {}, note));
    const line = (row, n) => make("tr", {}, make("th", { scope: "row" }, variants[n][0]), ...row.map(([at]) => score(scores[at])));
    table.replaceChildren(
      make("thead", {}, make("tr", {}, heading("variant"), ...stats.map(({ name }) => heading(name)))),
      make("tbody", {}, ...rows.map(line)),
    );
  }

  // A bar for each variant; or, if there is only one, for the nearest values of the last key touched.
  function showChart([places, rows], along) {
    const column = charted.selectedIndex;
    let drawn = rows.map((row, n) => [...variants[n], row[column]]);
    if (variants.length === 1) {
      const alike = setups.filter(([own]) => own.every((at, n) => n === along || at === places[n]));
      const first = Math.max(Math.min(alike.findIndex(([own]) => own === places) - 6, alike.length - 12), 0);
      drawn = alike.slice(first, first + 12).map(([own, [row]]) => [keys[along].values[own[along]], own === places ? variants[0][1] : "#b4bcc4", row[column]]);
    }
    const full = stats[column].share ? 1 : Math.max(...drawn.map(([, , [, value = 0, margin = 0]]) => value + margin));
    const percent = (value) => `${100 * Math.min(Math.max(value / full, 0), 1)}%`;
    title.textContent = `${stats[column].name}, by ${variants.length === 1 ? keys[along].name : "variant"}`;
    bars.replaceChildren(
      ...drawn.flatMap(([name, colour, [at, value = 0, margin = 0]]) => [
        make("span", {}, name),
        make("div", {},
          make("b", { style: `width: ${percent(value)}; background: ${colour}` }),
          make("i", { style: `left: ${percent(value - margin)}; right: ${percent(full - value - margin)}` })),
        make("span", {}, scores[at][0] || "–"),
      ]),
    );
  }

  let along = 0;
  function show(kept) {
    const setup = nearest(kept);
    along = kept < 0 ? along : kept;
    picks.forEach((pick, n) => (pick.selectedIndex = setup[0][n]));
    showScorecard(setup[1]);
    showChart(setup, along);
  }

  form.addEventListener("change", ({ target }) => {
    show(picks.indexOf(target));
    remember([...picks, charted].map(({ name, value }) => [name, value]), "#choose");
  });
  show(-1);
  section.hidden = false;
}

document.querySelectorAll("#choose").forEach(setUpChooser);
