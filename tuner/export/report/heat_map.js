// A heat map of two parameters of one family on one problem. Each cell is the fastest instance with
// those two values, so the other parameters are tuned for it.
const instancesById = new Map(data.instances.map((row) => [row.id, {
  ...row, values: new Map(row.parameters.split(" ").map((word) => word.split("=")).map(([name, value]) => [name, Number(value)])) }]));

function heatTable(results, down, across) {
  const valuesOf = (name) => distinct(results.flatMap((result) => result.values.get(name) ?? [])).sort((a, b) => a - b);
  const cell = (row, col) => {
    const best = results.find((result) => result.values.get(down) === row && (!across || result.values.get(across) === col));
    if (!best) return html("td", {});
    const { ratio } = best, heat = Math.sqrt(Math.min(Math.log2(ratio) / 2, 1));
    return html("td", {
      class: best === results[0] ? "fastest" : "", title: `${best.instance}\n${figure(best.time_us)} µs`,
      style: `background: color-mix(in srgb, var(--tuned) ${Math.round(64 * (1 - heat))}%, var(--panel))`,
    }, ratio.toFixed(ratio < 10 ? 2 : 0));
  };
  const columns = across ? valuesOf(across) : [""];
  return html("div", { class: "scroll" }, html("table", { class: "heat" },
    html("tr", {}, html("th", {}, across ? `${down} \\ ${across}` : down), columns.map((value) => html("th", {}, `${value}`))),
    valuesOf(down).map((row) => html("tr", {}, html("th", {}, `${row}`), columns.map((col) => cell(row, col))))));
}

// The parameters that vary, those with the most values first.
function varyingParameters(results) {
  const count = (name) => distinct(results.map((result) => result.values.get(name))).length;
  return distinct(results.flatMap((result) => [...result.values.keys()])).filter((name) => count(name) > 1)
    .sort((a, b) => count(b) - count(a));
}

// The results of each family that has a parameter to show, best first. At its power limit a card
// is slower in the final than in the race before it. So a time from the race is set against the
// race's fastest, if that seems to beat the winner.
function familiesOn(winner) {
  const raceBest = least([winner.time_us, ...winner.by_instance.filter(([, , fromFinal]) => !fromFinal).map(([, time]) => time)]);
  const isWinner = (result) => result.instance === winner.instance;
  const results = winner.by_instance.filter(([id]) => instancesById.has(id))
    .map(([id, time_us, fromFinal]) => ({ ...instancesById.get(id), time_us, ratio: Math.max(time_us / (fromFinal ? winner.time_us : raceBest), 1) }))
    .sort((a, b) => isWinner(b) - isWinner(a) || a.ratio - b.ratio);
  return [...groupBy(results, (result) => result.family)].filter(([, own]) => varyingParameters(own).length);
}

function heatMap({ winners }) {
  const choices = winners.filter((w) => w.by_instance.length && familiesOn(w).length).sort((a, b) => b.count * b.time_us - a.count * a.time_us);
  if (!choices.length) return null;
  const [problemMenu, familyMenu, downMenu, acrossMenu] = [0, 1, 2, 3].map(() => html("select", {})), body = html("div", {});
  const draw = () => {
    const winner = choices[problemMenu.selectedIndex], families = new Map(familiesOn(winner));
    const results = families.get(offer(familyMenu, [...families.keys()])), names = varyingParameters(results);
    const down = offer(downMenu, names, names.includes("BM") ? "BM" : names[1]);
    const across = offer(acrossMenu, names.filter((name) => name !== down), "BN");
    body.replaceChildren(heatTable(results, down, across));
  };
  offer(problemMenu, choices.map((w) => w.problem));
  const controls = html("div", { class: "controls" }, Object.entries({ Problem: problemMenu, Family: familyMenu, Down: downMenu, Across: acrossMenu })
    .map(([label, menu]) => html("label", {}, `${label} `, menu)));
  controls.addEventListener("change", draw);
  draw();
  return panel("Two parameters", "The fastest instance with each pair of values, as a multiple of the best time.", controls, body);
}
