-- The views at the end are the public interface; docs/database.md describes them. The tables may
-- change in any later migration. The views of each operation are made from its field table.

CREATE TABLE devices (
    id       INTEGER PRIMARY KEY,
    arch     TEXT NOT NULL,
    cu_count INTEGER NOT NULL,
    name     TEXT NOT NULL,
    UNIQUE (arch, cu_count, name)
);

CREATE TABLE run_log (
    id          INTEGER PRIMARY KEY,
    run_id      TEXT NOT NULL, -- random, so that databases can be joined in any order
    device_id   INTEGER NOT NULL REFERENCES devices,
    tag         TEXT,
    started_at  TEXT NOT NULL,
    finished_at TEXT,          -- NULL while it runs, and if it was cut short
    host        TEXT NOT NULL,
    backend     TEXT NOT NULL,
    driver      TEXT,
    compiler    TEXT NOT NULL,
    libraries   TEXT,
    version     TEXT NOT NULL,
    cache       TEXT NOT NULL,
    seed        INTEGER NOT NULL,
    UNIQUE (run_id, device_id)
);

CREATE TABLE problems (
    id    INTEGER PRIMARY KEY,
    op    TEXT NOT NULL,
    text  TEXT NOT NULL UNIQUE, -- canonical
    flops REAL NOT NULL,
    bytes REAL NOT NULL
);

-- Every field of every problem, defaults filled in. Derived from the text.
CREATE TABLE problem_fields (
    problem_id INTEGER NOT NULL REFERENCES problems,
    name       TEXT NOT NULL,
    value      NOT NULL,
    PRIMARY KEY (problem_id, name)
) WITHOUT ROWID;

CREATE TABLE instances (
    id       INTEGER PRIMARY KEY,
    provider TEXT NOT NULL,
    name     TEXT NOT NULL,
    UNIQUE (provider, name)
);

-- Fingerprints and details, which repeat a great deal.
CREATE TABLE texts (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL UNIQUE
);

CREATE TABLE statuses (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);
INSERT INTO statuses VALUES
    (0, 'ok'), (1, 'wrong'), (2, 'unsupported'), (3, 'compile_error'), (4, 'crashed'),
    (5, 'timeout'), (6, 'no_memory');

-- One problem, finished by one run. It is committed whole, with its measurements and finalists.
CREATE TABLE trials (
    id          INTEGER PRIMARY KEY,
    run         INTEGER NOT NULL REFERENCES run_log,
    device_id   INTEGER NOT NULL REFERENCES devices,
    problem_id  INTEGER NOT NULL REFERENCES problems,
    finished_at INTEGER NOT NULL, -- microseconds since 1970; rises even if the clock is set back
    ranked      INTEGER NOT NULL, -- whether it had a final
    control_us  REAL              -- the control kernel's time in that final
);
CREATE INDEX trials_by_problem ON trials (problem_id, device_id, finished_at);

CREATE TABLE measurements (
    trial_id        INTEGER NOT NULL REFERENCES trials,
    instance_id     INTEGER NOT NULL REFERENCES instances,
    fingerprint_id  INTEGER NOT NULL REFERENCES texts,
    status          INTEGER NOT NULL REFERENCES statuses,
    detail_id       INTEGER REFERENCES texts,
    time_us         REAL,
    spread          REAL,
    samples         INTEGER NOT NULL,
    max_error       REAL,
    workspace_bytes INTEGER NOT NULL,
    PRIMARY KEY (trial_id, instance_id),
    CHECK ((status = 0) = (time_us IS NOT NULL))
) WITHOUT ROWID;

-- A NULL place marks an earlier leader that the run could not offer. It is owed a final.
CREATE TABLE finalists (
    trial_id    INTEGER NOT NULL REFERENCES trials,
    instance_id INTEGER NOT NULL REFERENCES instances,
    place       INTEGER,
    is_default  INTEGER NOT NULL,
    PRIMARY KEY (trial_id, instance_id)
) WITHOUT ROWID;

CREATE TABLE workload_records (
    workload   TEXT NOT NULL,
    name       TEXT NOT NULL,
    problem_id INTEGER NOT NULL REFERENCES problems,
    origin     TEXT NOT NULL,
    count      INTEGER NOT NULL,
    run        INTEGER NOT NULL REFERENCES run_log,
    PRIMARY KEY (workload, problem_id, name, origin)
) WITHOUT ROWID;

-- Internal: the finalists of every trial, less those that have failed on the problem since.
CREATE VIEW standings AS
SELECT f.trial_id, f.instance_id, f.place, i.provider, i.name AS instance,
       t.run, t.device_id, t.problem_id, t.finished_at
FROM trials t
JOIN finalists f ON f.trial_id = t.id
JOIN instances i ON i.id = f.instance_id
WHERE f.place IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM trials later
    JOIN measurements m ON m.trial_id = later.id AND m.instance_id = f.instance_id
    WHERE later.problem_id = t.problem_id AND later.device_id = t.device_id
      AND later.finished_at > t.finished_at AND m.status NOT IN (0, 6));

-- Internal: the standings, spelled out.
CREATE VIEW rankings AS
SELECT *, default_time_us / time_us AS speedup FROM (
    SELECT s.trial_id, s.device_id, s.problem_id, s.place,
           r.run_id, d.arch, d.cu_count, d.name AS device_name, p.op, p.text AS problem,
           s.provider, s.instance, m.time_us,
           p.flops / m.time_us / 1e6 AS tflops, p.bytes / m.time_us / 1e3 AS gbps,
           m.spread, m.workspace_bytes,
           (SELECT min(dm.time_us) FROM finalists df JOIN measurements dm USING (trial_id, instance_id)
            WHERE df.trial_id = s.trial_id AND df.is_default) AS default_time_us
    FROM standings s
    JOIN measurements m ON m.trial_id = s.trial_id AND m.instance_id = s.instance_id
    JOIN run_log r ON r.id = s.run
    JOIN devices d ON d.id = s.device_id
    JOIN problems p ON p.id = s.problem_id);

-- Internal: each device's newest ranking of each problem.
CREATE VIEW newest_rankings AS
SELECT * FROM rankings r
WHERE r.trial_id = (SELECT id FROM trials
                    WHERE problem_id = r.problem_id AND device_id = r.device_id AND ranked
                    ORDER BY finished_at DESC LIMIT 1);

CREATE VIEW best AS
SELECT run_id, arch, cu_count, device_name, op, problem, provider, instance, time_us, tflops, gbps,
       default_time_us, speedup, spread, workspace_bytes
FROM newest_rankings r
WHERE NOT EXISTS (SELECT 1 FROM standings s WHERE s.trial_id = r.trial_id AND s.place < r.place);

CREATE VIEW best_by_provider AS
SELECT run_id, arch, cu_count, device_name, op, problem, provider, instance, time_us, tflops, gbps,
       default_time_us, speedup, spread, workspace_bytes
FROM newest_rankings r
WHERE NOT EXISTS (SELECT 1 FROM standings s
                  WHERE s.trial_id = r.trial_id AND s.provider = r.provider AND s.place < r.place);

CREATE VIEW results AS
SELECT r.run_id, d.arch, d.cu_count, d.name AS device_name, p.op, p.text AS problem,
       i.provider, i.name AS instance, s.name AS status,
       (SELECT text FROM texts WHERE id = m.detail_id) AS detail,
       m.time_us, m.spread, m.samples,
       p.flops / m.time_us / 1e6 AS tflops, p.bytes / m.time_us / 1e3 AS gbps,
       m.max_error, m.workspace_bytes
FROM trials t
JOIN measurements m ON m.trial_id = t.id
JOIN run_log r ON r.id = t.run
JOIN devices d ON d.id = t.device_id
JOIN problems p ON p.id = t.problem_id
JOIN instances i ON i.id = m.instance_id
JOIN statuses s ON s.id = m.status;

CREATE VIEW workloads AS
SELECT w.workload, nullif(w.name, '') AS name, p.op, p.text AS problem, w.count,
       nullif(w.origin, '') AS origin
FROM workload_records w
JOIN problems p ON p.id = w.problem_id;

CREATE VIEW runs AS
SELECT r.run_id, r.tag, r.started_at, r.finished_at, r.host, d.arch, d.cu_count,
       d.name AS device_name, r.backend, r.driver, r.compiler, r.libraries, r.version,
       r.cache, r.seed
FROM run_log r
JOIN devices d ON d.id = r.device_id;
