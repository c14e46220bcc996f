// The page's data, and the part of it that the menus select.
const data = JSON.parse(document.getElementById("data").textContent);
const deviceOf = (row) => `${row.device_name} (${row.arch}, ${row.cu_count} CUs)`;
const devices = distinct(data.tried.map(deviceOf));
const onDevice = (rows, device) => rows.filter((row) => deviceOf(row) === device);
const byProblem = (rows) => new Map(rows.map((row) => [row.problem, row]));

// A step is one forward pass. Those of a `series` differ only in their tokens.
const allSteps = [...groupBy(data.layers, (layer) => layer.step).values()].map((layers) => {
  const { workload, model, variant, tokens, tp } = layers[0];
  const series = [workload === model ? "" : `${workload}:`, model, variant, tp > 1 ? `tp=${tp}` : ""].filter(Boolean).join(" ");
  return { workload, tokens, layers, series, label: `${series}, ${tokens} token${tokens > 1 ? "s" : ""}` };
});

function workloadsOn(device) {
  const tried = byProblem(onDevice(data.tried, device));
  return distinct(data.records.filter((record) => tried.has(record.problem)).map((record) => record.workload));
}

// The newest run's comes first.
function loadsOn(device) {
  const present = new Set(onDevice(data.winners, device).map((winner) => winner.load));
  return distinct(onDevice(data.runs, device).map((run) => run.load).reverse()).filter((load) => present.has(load));
}

// The steps for which every problem has a winner. A total is null unless every problem has that time.
function timedSteps(winners, workload) {
  return allSteps.filter((step) => (workload ?? step.workload) === step.workload && step.layers.every((layer) => winners.has(layer.problem)))
    .map((step) => {
      const total = (key) => step.layers.every((layer) => winners.get(layer.problem)[key])
        ? sum(step.layers, (layer) => layer.count * winners.get(layer.problem)[key]) / 1000 : null;
      const [tuned_ms, default_ms, floor_ms] = ["time_us", "default_us", "floor_us"].map(total);
      return { ...step, tuned_ms, default_ms, floor_ms, speedup: default_ms && default_ms / tuned_ms };
    });
}

// Everything that the panels show. It holds the times of one load only. A null workload or step means all.
function select(device, load, workload, stepLabel) {
  const everyWinner = onDevice(data.winners, device), underLoad = everyWinner.filter((winner) => winner.load === load);
  const steps = timedSteps(byProblem(underLoad), workload), step = steps.find(({ label }) => label === stepLabel);
  const uses = groupBy(step?.layers ?? data.records.filter((record) => (workload ?? record.workload) === record.workload), (use) => use.problem);
  const wanted = (rows) => rows.filter((row) => (workload === null && !step) || uses.has(row.problem));
  const winners = wanted(underLoad).map((winner) => ({
    ...winner,
    name: distinct((uses.get(winner.problem) ?? []).flatMap((use) => use.name ?? [])).join(", "),
    count: uses.has(winner.problem) ? sum(uses.get(winner.problem), (use) => use.count) : 1,
    speedup: winner.default_us && winner.default_us / winner.time_us,
  }));
  const compared = winners.filter((winner) => winner.default_us), solved = byProblem(everyWinner);
  return {
    device, load, workload, steps, step, winners, compared,
    otherLoad: wanted(everyWinner).length - winners.length,
    total_ms: sum(winners, (w) => w.count * w.time_us) / 1000,
    meanSpeedup: compared.length ? geometricMean(compared.map((w) => w.speedup)) : null,
    failures: wanted(onDevice(data.failures, device)),
    unsolved: wanted(onDevice(data.tried, device)).filter((row) => !solved.has(row.problem)),
    changes: wanted(onDevice(data.changes, device)).filter((change) => change.load === load),
    nights: onDevice(data.nights, device).filter((night) => night.workload === workload && night.load === load),
    ceilings: new Map(onDevice(data.ceilings, device).map((ceiling) => [ceiling.name, ceiling.gbps ?? ceiling.tflops])),
  };
}
