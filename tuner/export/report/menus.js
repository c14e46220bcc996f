// The menus at the top, and the layout of the page.
const menus = Object.fromEntries(["device", "load", "workload", "step"].map((id) => [id, document.getElementById(id)]));

// Fills a menu and gives its choice, which stays if it is still on offer. Null is shown as "all".
function offer(menu, values, preferred) {
  const kept = values.indexOf(menu.offered?.[menu.selectedIndex]);
  menu.replaceChildren(...values.map((value) => new Option(value ?? "all")));
  menu.offered = values;
  menu.selectedIndex = kept >= 0 ? kept : Math.max(values.indexOf(preferred), 0);
  return values[menu.selectedIndex];
}

function draw() {
  const device = offer(menus.device, devices), load = offer(menus.load, loadsOn(device));
  const workload = offer(menus.workload, [null, ...workloadsOn(device)]);
  const step = offer(menus.step, [null, ...select(device, load, workload, null).steps.map(({ label }) => label)]);
  for (const menu of [menus.load, menus.step]) menu.parentElement.hidden = menu.length < 2;
  const view = select(device, load, workload, step);
  const row = (panels) => (panels.length ? html("div", { class: "row charts" }, panels) : null);
  const small = [stepChart, againstDefault, roofline, stepTable, trend].map((make) => make(view)).filter(Boolean);
  document.getElementById("main").replaceChildren(...[
    headline(view), row(small.slice(0, 3)), heatMap(view), row(small.slice(3)),
    problemTable(view), lastNight(view), twoDevices(view), workloadTable(view), failureGroups(view), runTable(view),
  ].filter(Boolean));
}

document.querySelector("header").addEventListener("change", draw);
draw();
