// The page's panels. Each takes what `select` gives, and is null when it has nothing to show.
const panel = (title, caption, ...content) =>
  html("section", {}, html("h2", {}, title), html("p", {}, caption), ...content);
const legend = (colour, text) => html("span", { style: `color: var(--${colour})` }, ` ● ${text}`);
const ratioText = (ratio) => `${ratio.toFixed(3)}×`;
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A menu, and below it whatever `draw` makes of the chosen index.
function withMenu(label, names, draw, first = 0) {
  const menu = html("select", {}, names.map((name) => new Option(name))), body = html("div", {});
  const redraw = () => body.replaceChildren(...[draw(menu.selectedIndex)].flat(2).filter(Boolean));
  menu.selectedIndex = first;
  menu.addEventListener("change", redraw);
  redraw();
  return [html("label", { class: "controls", ...(names.length < 2 && { hidden: "" }) }, label, menu), body];
}

// Steps of different sizes are never added up: no forward pass takes that sum.
function headline(view) {
  const card = (value, caption, bad) => html("section", {}, html("strong", { class: bad ? "bad" : "" }, value), html("p", {}, caption));
  const steps = view.step ? [view.step] : view.steps, compared = steps.filter((step) => step.speedup);
  const range = (values, text = (value) => figure(Number(value.toPrecision(3)))) => distinct([least(values), most(values)].map((value) => text(value))).join(" to ");
  const floored = view.winners.filter((w) => w.floor_us), unsolved = view.unsolved.length, faults = view.failures.length;
  const speedup = compared.length ? [geometricMean(compared.map((step) => step.speedup)), plural(compared.length, "step")]
    : [view.meanSpeedup, plural(view.compared.length, "problem")];
  return html("div", { class: "row figures" },
    card(`${view.winners.length}`, `problems solved${unsolved ? `, and ${unsolved} not` : ""}${view.otherLoad ? `; ${view.otherLoad} more under the other load` : ""}`, unsolved),
    steps.length ? card(`${range(steps.map((step) => step.tuned_ms))} ms`, `a step; tokens: ${range(steps.map((step) => step.tokens), String)}`)
      : card(view.winners.length ? `${range(view.winners.map((w) => w.time_us))} µs` : "–", "a problem"),
    speedup[0] ? card(ratioText(speedup[0]), `as fast as the default, mean of ${speedup[1]}`) : card("–", "no library's default was timed"),
    floored.length ? card(`${geometricMean(floored.map((w) => w.time_us / w.floor_us)).toFixed(2)}×`, `the floor, mean of ${plural(floored.length, "problem")}`)
      : card(view.winners.length ? figure(most(view.winners.map((w) => w.tflops))) : "–", "TFLOP/s at best"),
    card(`${faults}`, "wrong, crashed or failed", faults));
}

function stepChart({ steps, step: chosen }) {
  if (!steps.length) return null;
  const series = groupBy(steps, (step) => step.series), names = [...series.keys()];
  const draw = (index) => {
    const own = series.get(names[index]), points = (key) => own.filter((step) => step[key]).map((step) => [step.tokens, step[key]]);
    const lines = [{ points: points("floor_ms") }, { points: points("default_ms"), colour: "default" }, { points: points("tuned_ms"), colour: "tuned" }];
    return plot(logAxis("tokens", own.map((step) => step.tokens)), logAxis("ms a step", lines.flatMap((line) => line.points.map(([, ms]) => ms))), lines,
      lines.slice(1).flatMap(({ points, colour }) => points.map(([x, y]) => ({ x, y, colour, title: `${plural(x, "token")}, ${colour}: ${figure(y)} ms` }))));
  };
  return panel("Time a step", ["Dashed, the floor.", legend("tuned", "tuned"), legend("default", "default")],
    withMenu("Model", names, draw, Math.max(names.indexOf(chosen?.series), 0)));
}

function stepTable({ steps }) {
  if (!steps.length) return null;
  return panel("Steps", "One forward pass through the tuned layers. A step is left out until each of its problems has a winner.", sortableTable([
    column("step", "label", "words"), column("tuned, ms", "tuned_ms"), column("default, ms", "default_ms"),
    column("speed-up", "speedup"), column("floor, ms", "floor_ms"),
  ], steps, 0, false));
}

function againstDefault({ compared }) {
  if (!compared.length) return null;
  const across = logAxis("default time, µs", compared.map((w) => w.default_us));
  return panel("Tuned against default", "A dot for each problem; above the line, tuning won.",
    plot(across, logAxis("speed-up", [1, ...compared.map((w) => w.speedup)]), [{ points: [[across.low, 1], [across.high, 1]] }],
      compared.map((w) => ({ x: w.default_us, y: w.speedup, colour: "tuned", title: `${w.problem}\n${figure(w.default_us)} to ${figure(w.time_us)} µs` }))));
}

function roofline({ winners: all, ceilings }) {
  const winners = all.filter((w) => w.tflops > 0);
  if (!winners.length) return null;
  const intensity = (w) => (1000 * w.tflops) / w.gbps, types = distinct(winners.map((w) => w.dtype)).sort();
  const colour = (type) => `series${types.indexOf(type) % 6}`, slope = ceilings.get("memory") / 1000;
  const roofAt = (x, type) => Math.min(x * slope, ceilings.get(type) ?? Infinity);
  const across = logAxis("FLOP per byte", winners.map(intensity));
  const roofs = (slope ? types : []).map((type) => ({
    points: [across.low, Math.min(Math.max(roofAt(across.high, type) / slope, across.low), across.high), across.high].map((x) => [x, roofAt(x, type)]) }));
  const up = logAxis("TFLOP/s", [...winners.map((w) => w.tflops), ...roofs.flatMap((roof) => roof.points.map(([, y]) => y))]);
  return panel("Roofline",
    [slope ? `Measured roofs: ${figure(1000 * slope)} GB/s` : "No run has measured this device's roofs.",
      ...types.map((type) => legend(colour(type), ceilings.has(type) ? `${type} ${figure(ceilings.get(type))} TFLOP/s` : type))],
    plot(across, up, roofs, winners.map((w) => ({
      x: intensity(w), y: w.tflops, colour: colour(w.dtype), title: `${w.problem}\n${figure(w.tflops)} TFLOP/s, ${figure(w.gbps)} GB/s` }))));
}

function trend({ nights }) {
  if (nights.length < 2) return null;
  const newest = nights.filter((night) => night.control_us).at(-1)?.control_us;
  const times = nights.map((night, i) => [i, night.ratio]);
  const controls = nights.map((night, i) => [i, night.control_us / newest]).filter(([, ratio]) => ratio > 0);
  const sameDays = distinct(nights.map((night) => night.day)).length < nights.length;
  const label = (night) => (!sameDays ? night.day : night.tag?.length <= 12 ? night.tag : night.started);
  return panel("Trend over nights", "Each night's winners; dashed, the control kernel.",
    plot(listAxis("night", nights.map(label)),
      logAxis("time over the newest", [...times, ...controls].map(([, ratio]) => ratio)),
      [{ points: controls }, { points: times, colour: "tuned" }],
      nights.map((night, i) => ({ x: i, y: night.ratio, colour: "tuned", title: `${night.day} ${night.tag ?? ""}\n${night.problems} problems, ${figure(night.ratio)}×` }))));
}

function lastNight({ changes }) {
  const retuned = changes.map((c) => ({ ...c, percent: 100 * (c.time_us / c.earlier_us - 1) }));
  if (!retuned.length) return null;
  const moved = (c) => Math.abs(c.percent) > 100 * Math.max(0.02, c.spread ?? 0, c.earlier_spread ?? 0);
  const replaced = (c) => c.instance !== c.earlier_instance, rows = retuned.filter((c) => moved(c) || replaced(c));
  const count = (test) => rows.filter(test).length, { day, tag } = retuned[0];
  return panel("Last night's changes",
    `${tag ?? day}: of ${plural(retuned.length, "problem")} tuned again, ${count((c) => moved(c) && c.percent > 0)} slower, ` +
    `${count((c) => moved(c) && c.percent < 0)} faster and ${count(replaced)} with another winner. Changes within 2% or the samples' spread do not count.`,
    rows.length ? sortableTable([
      column("problem", "problem", "problem"), column("before, µs", "earlier_us"), column("after, µs", "time_us"),
      { title: "change", value: (c) => c.percent, style: "number",
        draw: (c) => html("span", { class: moved(c) && c.percent > 0 ? "bad" : "" }, `${c.percent > 0 ? "+" : ""}${c.percent.toFixed(1)}%`) },
      column("control, ×", "control_ratio"), column("winner", "instance", "name"),
      { title: "earlier winner", value: (c) => (replaced(c) ? c.earlier_instance : "the same"), style: "name" },
    ], rows, 3) : null);
}

function problemTable({ winners }) {
  return panel("Problems", "The spread runs from the winner (blue) to 8 times its time, with a mark for each instance; the default is orange.",
    sortableTable([
      column("name", "name", "words"), column("problem", "problem", "problem"), column("count", "count"),
      { title: "total, ms", value: (w) => (w.count * w.time_us) / 1000 },
      column("tuned, µs", "time_us"), column("default, µs", "default_us"), column("speed-up", "speedup"), column("floor, µs", "floor_us"),
      { title: "spread", value: (w) => w.times[w.times.length >> 1] / w.time_us, draw: strip },
      column("TFLOP/s", "tflops"), column("GB/s", "gbps"), column("winner", "instance", "name"),
    ], winners, 3));
}

function twoDevices({ device, winners }) {
  const others = devices.filter((other) => other !== device);
  if (!others.length) return null;
  return panel("Two devices", "The problems that both have tuned with the same load and cache mode.", withMenu("Beside", others, (index) => {
    const theirs = byProblem(onDevice(data.winners, others[index]));
    const rows = winners.flatMap((w) => {
      const other = theirs.get(w.problem);
      return other?.load === w.load && other.cache === w.cache
        ? [{ ...w, other_us: other.time_us, other_instance: other.instance, speedup: w.time_us / other.time_us }] : [];
    });
    if (!rows.length) return html("p", {}, `${others[index]} has none of these problems.`);
    return [html("p", {}, `${others[index]} is ${ratioText(geometricMean(rows.map((row) => row.speedup)))} as fast as ${device}, mean of ${plural(rows.length, "problem")}.`),
      sortableTable([
        column("name", "name", "words"), column("problem", "problem", "problem"), column("here, µs", "time_us"), column("there, µs", "other_us"),
        column("speed-up there", "speedup"), column("winner here", "instance", "name"), column("winner there", "other_instance", "name"),
      ], rows, 4)];
  }));
}

function workloadTable({ load }) {
  const rows = devices.flatMap((device) => workloadsOn(device).map((workload) => select(device, load, workload, null)))
    .filter((row) => row.winners.length);
  if (rows.length < 2) return null;
  return panel("Devices and workloads", "The total weighs every problem of the workload by its count.", sortableTable([
    column("device", "device", "words"), column("workload", "workload", "name"), { title: "problems", value: (row) => row.winners.length },
    column("total, ms", "total_ms"), column("mean speed-up", "meanSpeedup"),
  ], rows, 3));
}

function failureGroups({ failures, unsolved }) {
  if (!failures.length && !unsolved.length) return panel("Failures", "No instance was wrong, crashed, timed out or failed to compile.");
  const group = (title, counts, columns, rows) =>
    html("details", {}, html("summary", {}, html("span", { class: "bad" }, title), `: ${counts}`), sortableTable(columns, rows, 0, false));
  const count = (rows, key) => plural(distinct(rows.map((row) => row[key])).length, key), problem = column("problem", "problem", "problem");
  return panel("Failures", "Those that no later run has cleared, by family. Open a line to see them.",
    unsolved.length ? group("no winner", count(unsolved, "problem"), [problem], unsolved) : null,
    [...groupBy(failures, (row) => `${row.family}, ${row.status}`)].sort((a, b) => b[1].length - a[1].length).map(([title, rows]) =>
      group(title, `${count(rows, "instance")} on ${count(rows, "problem")}`,
        [problem, column("instance", "instance", "name"), column("detail", "detail", "prose")], rows)));
}

function runTable({ device }) {
  return panel("Runs", `Times are UTC. This page was written by gfxtune ${data.version}.`, sortableTable([
    { title: "started", value: (run) => run.started_at.slice(0, 19).replace("T", " ") },
    column("run", "run_id"), column("tag", "tag"), column("host", "host", "name"),
    { title: "method", value: (run) => `${run.load}, try ${run.try}${run.tolerance === 1 ? "" : `, tolerance ${run.tolerance}`}`, style: "words" },
    { title: "software", style: "prose",
      value: (run) => [`gfxtune ${run.version}`, run.driver && `driver ${run.driver}`, run.compiler, run.libraries].filter(Boolean).join("; ") },
  ], onDevice(data.runs, device), 0));
}
