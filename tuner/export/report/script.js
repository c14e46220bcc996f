const data = JSON.parse(document.getElementById("data").textContent);
const deviceOf = (row) => `${row.device_name} (${row.arch}, ${row.cu_count} CUs)`;
const distinct = (values) => [...new Set(values)];
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const column = (title, key, style) => ({ title, value: (row) => row[key], style });
const panel = (title, caption, ...content) =>
  html("section", {}, html("h2", {}, title), html("p", {}, caption), ...content);

// Each problem's names and count in a model, or in all of them.
function usesIn(model) {
  const uses = new Map();
  for (const record of data.records.filter((r) => model === null || r.workload === model)) {
    const use = uses.get(record.problem) ?? { names: [], count: 0 };
    uses.set(record.problem, { names: distinct([...use.names, record.name ?? []].flat()), count: use.count + record.count });
  }
  return uses;
}

function select(device, model) {
  const uses = usesIn(model);
  const of = (rows) => rows.filter((row) => deviceOf(row) === device && (model === null || uses.has(row.problem)));
  const winners = of(data.winners).map((winner) => ({
    ...winner,
    name: uses.get(winner.problem)?.names.join(", "),
    count: uses.get(winner.problem)?.count ?? 1,
    speedup: winner.default_us && winner.default_us / winner.time_us,
  }));
  const compared = winners.filter((winner) => winner.default_us), solved = new Set(winners.map((w) => w.problem));
  const milliseconds = (rows, key) => sum(rows, (row) => row.count * row[key]) / 1000;
  return {
    model, winners, compared,
    problems: winners.length,
    tuned_ms: milliseconds(winners, "time_us"),
    // A problem with no default counts as its tuned time.
    default_ms: compared.length ? sum(winners, (w) => w.count * (w.default_us ?? w.time_us)) / 1000 : null,
    speedup: compared.length ? milliseconds(compared, "default_us") / milliseconds(compared, "time_us") : null,
    failures: of(data.failures),
    unsolved: of(data.tried).filter((row) => !solved.has(row.problem)),
    nights: data.nights.filter((night) => deviceOf(night) === device && night.workload === model),
  };
}

function figures(view) {
  const card = (value, caption, bad) => html("section", {}, html("strong", { class: bad ? "bad" : "" }, value), html("p", {}, caption));
  const faults = view.failures.length, unsolved = view.unsolved.length;
  return html("div", { class: "row figures" },
    card(`${view.problems}`, unsolved ? `problems solved, and ${unsolved} not` : "problems solved", unsolved),
    card(`${figure(view.tuned_ms)} ms`, "tuned time, weighted by count"),
    view.speedup ? card(`${view.speedup.toFixed(3)}×`, `as fast as the default, on ${view.compared.length} problems`)
      : card("–", "no library's default was timed"),
    card(view.problems ? figure(most(view.winners.map((w) => w.tflops))) : "–", "TFLOP/s at best"),
    card(`${faults}`, "wrong, crashed or failed", faults));
}

function againstDefault({ compared }) {
  const title = "Tuned against default";
  if (!compared.length) return panel(title, "No vendor library was measured on these problems.");
  const across = logAxis("default time, µs", compared.map((w) => w.default_us));
  return panel(title, "A dot for each problem; above the line, tuning won.",
    plot(across, logAxis("speed-up", [1, ...compared.map((w) => w.speedup)]),
      [{ points: [[across.low, 1], [across.high, 1]] }],
      compared.map((w) => ({ x: w.default_us, y: w.speedup, colour: "tuned", title: `${w.problem}\n${figure(w.default_us)} to ${figure(w.time_us)} µs` }))));
}

function roofline({ winners }) {
  if (!winners.length) return null;
  const intensity = (w) => (1000 * w.tflops) / w.gbps, types = distinct(winners.map((w) => w.dtype)).sort();
  const across = logAxis("FLOP per byte", winners.map(intensity)), up = logAxis("TFLOP/s", winners.map((w) => w.tflops));
  const slope = most(winners.map((w) => w.gbps)) / 1000, start = Math.max(across.low, up.low / slope);
  const roofs = types.map((type) => {
    const peak = most(winners.filter((w) => w.dtype === type).map((w) => w.tflops));
    return { points: [[start, start * slope], [peak / slope, peak], [across.high, peak]] };
  });
  return panel("Roofline",
    [`Roofs are the best measured: ${figure(1000 * slope)} GB/s.`,
      ...types.map((type, i) => html("span", { style: `color: var(--series${i})` }, ` ● ${type}`))],
    plot(across, up, roofs, winners.map((w) => ({
      x: intensity(w), y: w.tflops, colour: `series${types.indexOf(w.dtype)}`, title: `${w.problem}\n${figure(w.tflops)} TFLOP/s, ${figure(w.gbps)} GB/s` }))));
}

function trend({ nights }) {
  if (!nights.length) return null;
  const controlled = nights.filter((night) => night.control_us), newest = controlled.at(-1)?.control_us;
  const times = nights.map((night, i) => [i, night.ratio]);
  const controls = nights.map((night, i) => [i, night.control_us / newest]).filter(([, ratio]) => ratio > 0);
  const sameDays = distinct(nights.map((night) => night.day)).length < nights.length;
  return panel("Trend over nights", "Each night's winners; dashed, the control kernel.",
    plot(listAxis("night", nights.map((night) => ((sameDays && night.tag) || night.day).slice(0, 16))),
      logAxis("time over the newest", [...times, ...controls].map(([, ratio]) => ratio)),
      [{ points: controls }, { points: times, colour: "tuned" }],
      nights.map((night, i) => ({ x: i, y: night.ratio, colour: "tuned", title: `${night.day} ${night.tag ?? ""}\n${night.problems} problems, ${figure(night.ratio)}×` }))));
}

function problemTable({ winners }) {
  return panel("Problems", "The spread runs from the winner (blue) to 8 times its time, with a mark for each instance; the default is orange.",
    sortableTable([
      column("name", "name", "name"), column("problem", "problem"), column("count", "count"),
      { title: "total, ms", value: (w) => (w.count * w.time_us) / 1000 },
      column("tuned, µs", "time_us"), column("default, µs", "default_us"), column("speed-up", "speedup"),
      { title: "spread", value: (w) => w.times[w.times.length >> 1] / w.time_us, draw: strip },
      column("TFLOP/s", "tflops"), column("GB/s", "gbps"), column("winner", "instance", "name"),
    ], winners, 3));
}

function failureTable({ failures, unsolved }) {
  const rows = [...unsolved.map((row) => ({ ...row, status: "no winner" })), ...failures];
  if (!rows.length) return panel("Failures", "No instance was wrong, crashed, timed out or failed to compile.");
  return panel("Failures", "Those that no later run has cleared.", sortableTable([
    column("status", "status", "bad"), column("problem", "problem"), column("instance", "instance", "name"), column("detail", "detail", "prose"),
  ], rows, 0));
}

const devices = distinct(data.tried.map(deviceOf));
const modelsOn = (device) => {
  const tried = new Set(data.tried.filter((row) => deviceOf(row) === device).map((row) => row.problem));
  return distinct(data.records.filter((record) => tried.has(record.problem)).map((record) => record.workload));
};
const modelRows = devices.flatMap((device) => modelsOn(device).map((model) => ({ ...select(device, model), device })));
const [deviceMenu, modelMenu] = ["device", "model"].map((id) => document.getElementById(id));

function draw() {
  const device = devices[deviceMenu.selectedIndex];
  const view = select(device, modelMenu.selectedIndex ? modelMenu.value : null);
  document.getElementById("main").replaceChildren(
    figures(view),
    html("div", { class: "row charts" }, againstDefault(view), roofline(view), trend(view)),
    problemTable(view),
    panel("Devices and models", "Weighted by count. The speed-up is over the problems that have a default.", sortableTable([
      column("device", "device"), column("model", "model"), column("problems", "problems"),
      column("tuned, ms", "tuned_ms"), column("default, ms", "default_ms"), column("speed-up", "speedup"),
    ], modelRows, 3)),
    failureTable(view),
    panel("Runs", `This page was written by gfxtune ${data.version}.`, sortableTable([
      column("started", "started_at"), column("run", "run_id"), column("tag", "tag", "name"), column("host", "host"),
      column("gfxtune", "version"), column("driver", "driver"), column("compiler", "compiler", "name"), column("libraries", "libraries", "prose"),
    ], data.runs.filter((run) => deviceOf(run) === device), 0)));
}

function chooseDevice() {
  const chosen = modelMenu.selectedIndex > 0 ? modelMenu.value : null;
  modelMenu.replaceChildren(new Option("all"),
    ...modelsOn(devices[deviceMenu.selectedIndex]).map((model) => new Option(model, model, false, model === chosen)));
  draw();
}

deviceMenu.append(...devices.map((device) => new Option(device)));
deviceMenu.addEventListener("change", chooseDevice);
modelMenu.addEventListener("change", draw);
chooseDevice();
