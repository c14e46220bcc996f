-- Format 2 adds how a run measured, erratic instances, each card's ceilings, instances' parameters
-- and models' steps. Views that are not dropped here stay as format 1 made them.

-- The field tables from which problem_fields and each operation's views were last built, as text.
-- gfxtune builds them again when its own differ, so a new field or operation needs no migration.
CREATE TABLE field_tables (description TEXT NOT NULL);

-- The defaults say how every run of format 1 worked.
ALTER TABLE run_log ADD COLUMN load TEXT NOT NULL DEFAULT 'burst';
ALTER TABLE run_log ADD COLUMN try TEXT NOT NULL DEFAULT 'likely';
ALTER TABLE run_log ADD COLUMN tolerance REAL NOT NULL DEFAULT 1;

ALTER TABLE instances ADD COLUMN family TEXT AS (substr(name, 1, instr(name || '.', '.') - 1));

CREATE TABLE instance_parameters (
    instance_id INTEGER NOT NULL REFERENCES instances,
    name        TEXT NOT NULL,
    value       INTEGER NOT NULL,
    PRIMARY KEY (instance_id, name)
) WITHOUT ROWID;

-- Code that has been both right and wrong on a problem. Rows are never removed.
CREATE TABLE erratic (
    device_id      INTEGER NOT NULL REFERENCES devices,
    instance_id    INTEGER NOT NULL REFERENCES instances,
    fingerprint_id INTEGER NOT NULL REFERENCES texts,
    problem_id     INTEGER NOT NULL REFERENCES problems,
    PRIMARY KEY (device_id, instance_id, fingerprint_id, problem_id)
) WITHOUT ROWID;

CREATE INDEX wrong_measurements ON measurements (trial_id, fingerprint_id) WHERE status = 1;

-- `name` is 'memory', with a rate in bytes a second, or an input type, with one in FLOP a second.
CREATE TABLE run_ceilings (
    run       INTEGER NOT NULL REFERENCES run_log,
    name      TEXT NOT NULL,
    device_id INTEGER NOT NULL REFERENCES devices,
    rate      REAL NOT NULL,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;
CREATE INDEX ceilings_by_rate ON run_ceilings (device_id, name, rate);

-- A step is one forward pass of a model. Its layers are those of the newest run that had it.
CREATE TABLE step_log (
    id          INTEGER PRIMARY KEY,
    workload    TEXT NOT NULL,
    model       TEXT NOT NULL,
    variant     TEXT NOT NULL,
    tokens      INTEGER NOT NULL,
    tp          INTEGER NOT NULL,
    run_id      TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    UNIQUE (workload, model, variant, tokens, tp)
);

CREATE TABLE step_records (
    step_id    INTEGER NOT NULL REFERENCES step_log,
    problem_id INTEGER NOT NULL REFERENCES problems,
    name       TEXT NOT NULL,
    count      INTEGER NOT NULL,
    PRIMARY KEY (step_id, problem_id, name)
) WITHOUT ROWID;

-- Internal: every wrong result.
CREATE VIEW wrong_results AS
SELECT t.device_id, w.instance_id, w.fingerprint_id, t.problem_id, t.finished_at, w.trial_id,
       r.tolerance
FROM trials t
CROSS JOIN measurements w INDEXED BY wrong_measurements ON w.trial_id = t.id AND w.status = 1
CROSS JOIN run_log r ON r.id = t.run;

-- Internal: rows for `erratic`. The order of the two results does not matter, so neither do the
-- hosts' clocks. An `ok` that needed a wider tolerance contradicts nothing.
CREATE VIEW contradictions AS
SELECT device_id, instance_id, fingerprint_id, problem_id FROM wrong_results w
WHERE EXISTS (SELECT 1 FROM trials t
              CROSS JOIN measurements m ON m.trial_id = t.id AND m.instance_id = w.instance_id
              CROSS JOIN run_log r ON r.id = t.run
              WHERE t.problem_id = w.problem_id AND t.device_id = w.device_id AND m.status = 0
                AND m.fingerprint_id = w.fingerprint_id AND r.tolerance <= w.tolerance);

INSERT OR IGNORE INTO erratic SELECT * FROM contradictions;

-- Internal: the finalists of every trial. `failed` says that one has failed on the problem since,
-- or is erratic, and `outdated` that the device's newest run found another version of its library.
DROP VIEW entries;
CREATE VIEW entries AS
SELECT f.trial_id, f.instance_id, f.place, f.is_default, i.provider, i.name AS instance,
       t.run, t.device_id, t.problem_id, t.finished_at,
       EXISTS (SELECT 1 FROM trials later
               CROSS JOIN measurements m ON m.trial_id = later.id AND m.instance_id = f.instance_id
               WHERE later.problem_id = t.problem_id AND later.device_id = t.device_id
                 AND later.finished_at > t.finished_at AND m.status NOT IN (0, 6)) OR
       EXISTS (SELECT 1 FROM erratic e
               CROSS JOIN measurements m ON m.trial_id = t.id AND m.instance_id = f.instance_id
               WHERE e.device_id = t.device_id AND e.instance_id = f.instance_id
                 AND e.fingerprint_id = m.fingerprint_id) AS failed,
       EXISTS (SELECT 1 FROM run_libraries own
               WHERE own.run = t.run AND own.provider = i.provider AND own.version <> (
                   SELECT version FROM run_libraries
                   WHERE device_id = own.device_id AND provider = own.provider
                   ORDER BY seen_at DESC, version DESC LIMIT 1)) AS outdated
FROM trials t
CROSS JOIN finalists f ON f.trial_id = t.id
CROSS JOIN instances i ON i.id = f.instance_id
WHERE f.place IS NOT NULL;

-- Internal: the least time that a device's highest ceilings allow for a problem.
CREATE VIEW floors AS
SELECT d.id AS device_id, p.id AS problem_id, 1e6 * max(
    p.bytes / (SELECT max(rate) FROM run_ceilings WHERE device_id = d.id AND name = 'memory'),
    coalesce(p.flops / (SELECT max(rate) FROM run_ceilings WHERE device_id = d.id AND name = (
        SELECT value FROM problem_fields WHERE problem_id = p.id AND name = 'dtype')), 0)) AS floor_us
FROM devices d CROSS JOIN problems p;

-- Internal: `best` with the rows' numbers. It is the first of newest_rankings, written out so that
-- each subquery runs once a problem. A leading + keeps SQLite from putting the subquery back in
-- place of the column.
CREATE VIEW winners AS
SELECT n.device_id, n.problem_id, r.run_id, n.arch, n.cu_count, n.device_name, n.op, n.problem,
       i.provider, i.name AS instance, m.time_us, own_pick.time_us AS default_time_us,
       m.spread, m.workspace_bytes, i.family, n.flops, n.bytes, r.load
FROM newest_finals n
CROSS JOIN trials t ON t.id = n.trial_id
CROSS JOIN measurements m ON m.trial_id = +t.id AND m.instance_id = (
    SELECT instance_id FROM standings WHERE trial_id = t.id ORDER BY place LIMIT 1)
CROSS JOIN instances i ON i.id = +m.instance_id
CROSS JOIN run_log r ON r.id = t.run
LEFT JOIN measurements own_pick ON own_pick.trial_id = t.id AND own_pick.instance_id = (
    SELECT instance_id FROM standings WHERE trial_id = t.id AND is_default ORDER BY place LIMIT 1);

DROP VIEW best;
CREATE VIEW best AS
SELECT run_id, arch, cu_count, device_name, op, problem, provider, instance, time_us,
       flops / time_us / 1e6 AS tflops, bytes / time_us / 1e3 AS gbps,
       default_time_us, default_time_us / time_us AS speedup, spread, workspace_bytes,
       family, flops, bytes,
       (SELECT floor_us FROM floors
        WHERE device_id = w.device_id AND problem_id = w.problem_id) AS floor_us,
       load
FROM winners w;

DROP VIEW best_by_provider;
CREATE VIEW best_by_provider AS
SELECT run_id, arch, cu_count, device_name, op, problem, provider, instance, time_us, tflops, gbps,
       default_time_us, speedup, spread, workspace_bytes,
       (SELECT family FROM instances WHERE id = r.instance_id) AS family,
       (SELECT flops FROM problems WHERE id = r.problem_id) AS flops,
       (SELECT bytes FROM problems WHERE id = r.problem_id) AS bytes,
       (SELECT floor_us FROM floors
        WHERE device_id = r.device_id AND problem_id = r.problem_id) AS floor_us,
       (SELECT load FROM run_log WHERE run_id = r.run_id AND device_id = r.device_id) AS load
FROM newest_rankings r
WHERE NOT EXISTS (SELECT 1 FROM standings s
                  WHERE s.trial_id = r.trial_id AND s.provider = r.provider AND s.place < r.place);

-- Internal: `results`, and whether each is its instance's newest on the problem and device.
CREATE VIEW marked_results AS
SELECT r.run_id, d.arch, d.cu_count, d.name AS device_name, p.op, p.text AS problem,
       i.provider, i.name AS instance, s.name AS status,
       (SELECT text FROM texts WHERE id = m.detail_id) AS detail,
       m.time_us, m.spread, m.samples,
       p.flops / m.time_us / 1e6 AS tflops, p.bytes / m.time_us / 1e3 AS gbps,
       m.max_error, m.workspace_bytes,
       (SELECT place FROM finalists WHERE trial_id = t.id AND instance_id = i.id) AS place,
       r.tag, i.family, p.flops, p.bytes,
       (SELECT floor_us FROM floors WHERE device_id = d.id AND problem_id = p.id) AS floor_us,
       r.load,
       NOT EXISTS (SELECT 1 FROM trials later
                   CROSS JOIN measurements again
                       ON again.trial_id = later.id AND again.instance_id = m.instance_id
                   WHERE later.problem_id = t.problem_id AND later.device_id = t.device_id
                     AND later.finished_at >= t.finished_at
                     AND (later.finished_at > t.finished_at OR
                          (SELECT run_id FROM run_log WHERE id = later.run) > r.run_id)) AS is_newest
FROM trials t
JOIN run_log r ON r.id = t.run
JOIN devices d ON d.id = t.device_id
JOIN problems p ON p.id = t.problem_id
CROSS JOIN measurements m ON m.trial_id = t.id
JOIN instances i ON i.id = m.instance_id
JOIN statuses s ON s.id = m.status;

DROP VIEW results;
CREATE VIEW results AS
SELECT run_id, arch, cu_count, device_name, op, problem, provider, instance, status, detail,
       time_us, spread, samples, tflops, gbps, max_error, workspace_bytes, place, tag,
       family, flops, bytes, floor_us, load
FROM marked_results;

CREATE VIEW current_results AS
SELECT run_id, arch, cu_count, device_name, op, problem, provider, instance, status, detail,
       time_us, spread, samples, tflops, gbps, max_error, workspace_bytes, place, tag,
       family, flops, bytes, floor_us, load
FROM marked_results WHERE is_newest;

DROP VIEW tunings;
CREATE VIEW tunings AS
SELECT r.run_id, r.tag, d.arch, d.cu_count, d.name AS device_name, p.op, p.text AS problem,
       strftime('%Y-%m-%dT%H:%M:%fZ', t.finished_at / 1e6, 'unixepoch') AS finished_at, t.seconds,
       i.provider, i.name AS instance, m.time_us, m.spread, t.control_us, t.control_spread,
       t.card, t.clock_mhz, t.memory_clock_mhz, t.temperature_c, t.throttling, t.other_users,
       i.family, p.flops, p.bytes,
       (SELECT floor_us FROM floors WHERE device_id = d.id AND problem_id = p.id) AS floor_us,
       r.load
FROM trials t
JOIN run_log r ON r.id = t.run
JOIN devices d ON d.id = t.device_id
JOIN problems p ON p.id = t.problem_id
LEFT JOIN finalists f ON f.trial_id = t.id AND f.place = 1
LEFT JOIN instances i ON i.id = f.instance_id
LEFT JOIN measurements m ON m.trial_id = t.id AND m.instance_id = f.instance_id;

DROP VIEW runs;
CREATE VIEW runs AS
SELECT r.run_id, r.tag, r.started_at, r.finished_at, r.host, d.arch, d.cu_count,
       d.name AS device_name, r.backend, r.driver, r.compiler, r.libraries, r.version,
       r.cache, r.seed, r.kernel_folders,
       (SELECT min(clock_mhz) FROM trials WHERE run = r.id) AS min_clock_mhz,
       (SELECT max(clock_mhz) FROM trials WHERE run = r.id) AS max_clock_mhz,
       (SELECT max(temperature_c) FROM trials WHERE run = r.id) AS max_temperature_c,
       (SELECT sum(throttling <> '') FROM trials WHERE run = r.id) AS throttled_problems,
       (SELECT max(other_users) FROM trials WHERE run = r.id) AS other_users,
       r.load, r.try, r.tolerance
FROM run_log r
JOIN devices d ON d.id = r.device_id;

CREATE VIEW instance_params AS
SELECT i.provider, i.family, i.name AS instance, p.name, p.value
FROM instances i JOIN instance_parameters p ON p.instance_id = i.id;

CREATE VIEW erratic_instances AS
SELECT DISTINCT d.arch, d.cu_count, d.name AS device_name, i.provider, i.family,
       i.name AS instance, p.op, p.text AS problem
FROM erratic e
JOIN devices d ON d.id = e.device_id
JOIN instances i ON i.id = e.instance_id
JOIN problems p ON p.id = e.problem_id;

CREATE VIEW ceilings AS
SELECT d.arch, d.cu_count, d.name AS device_name, c.name,
       CASE WHEN c.name = 'memory' THEN max(c.rate) / 1e9 END AS gbps,
       CASE WHEN c.name <> 'memory' THEN max(c.rate) / 1e12 END AS tflops
FROM run_ceilings c JOIN devices d ON d.id = c.device_id
GROUP BY d.id, c.name;

-- A step is listed for each device that has tried any of its problems.
CREATE VIEW step_layers AS
SELECT s.workload, s.model, s.variant, d.arch, d.cu_count, d.name AS device_name, s.tokens, s.tp,
       nullif(l.name, '') AS name, p.op, p.text AS problem, l.count,
       (SELECT time_us FROM winners WHERE device_id = d.id AND problem_id = p.id) AS time_us,
       (SELECT default_time_us FROM winners
        WHERE device_id = d.id AND problem_id = p.id) AS default_time_us,
       (SELECT floor_us FROM floors WHERE device_id = d.id AND problem_id = p.id) AS floor_us,
       (SELECT load FROM winners WHERE device_id = d.id AND problem_id = p.id) AS load
FROM step_log s
CROSS JOIN devices d
CROSS JOIN step_records l ON l.step_id = s.id
CROSS JOIN problems p ON p.id = l.problem_id
WHERE EXISTS (SELECT 1 FROM step_records other CROSS JOIN trials t
              WHERE other.step_id = s.id AND t.problem_id = other.problem_id AND t.device_id = d.id);

CREATE VIEW steps AS
SELECT workload, model, variant, arch, cu_count, device_name, tokens, tp,
       count(DISTINCT problem) AS problems,
       count(DISTINCT CASE WHEN time_us IS NOT NULL THEN problem END) AS tuned,
       CASE count(time_us) WHEN count(*) THEN total(count * time_us) END AS time_us,
       CASE count(default_time_us) WHEN count(*)
           THEN total(count * default_time_us) END AS default_time_us,
       CASE count(floor_us) WHEN count(*) THEN total(count * floor_us) END AS floor_us,
       CASE WHEN min(load) <> max(load) THEN 'mixed' ELSE min(load) END AS load
FROM step_layers
GROUP BY workload, model, variant, arch, cu_count, device_name, tokens, tp;
