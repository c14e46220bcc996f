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
    timeout_s   REAL,          -- NULL when it was left to follow the problem
    kernel_folders TEXT,       -- one a line
    UNIQUE (run_id, device_id)
);

-- Here and below, an INTEGER time is in microseconds since 1970, and rises even if the clock is
-- set back.
CREATE TABLE run_libraries (
    run       INTEGER NOT NULL REFERENCES run_log,
    provider  TEXT NOT NULL,
    version   TEXT NOT NULL,
    device_id INTEGER NOT NULL REFERENCES devices,
    seen_at   INTEGER NOT NULL,
    PRIMARY KEY (run, provider)
) WITHOUT ROWID;
CREATE INDEX libraries_by_age ON run_libraries (device_id, provider, seen_at, version);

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
    id               INTEGER PRIMARY KEY,
    run              INTEGER NOT NULL REFERENCES run_log,
    device_id        INTEGER NOT NULL REFERENCES devices,
    problem_id       INTEGER NOT NULL REFERENCES problems,
    finished_at      INTEGER NOT NULL,
    ranked           INTEGER NOT NULL, -- whether it has finalists
    seconds          REAL,             -- for which it held the card
    control_us       REAL,             -- the control kernel's time in the final
    control_spread   REAL,
    card             INTEGER,          -- the device's number on its host
    clock_mhz        INTEGER,
    memory_clock_mhz INTEGER,
    temperature_c    INTEGER,
    throttling       TEXT,
    other_users      INTEGER,
    UNIQUE (run, problem_id)
);
CREATE INDEX trials_by_problem ON trials (problem_id, device_id, finished_at, ranked, run);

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
CREATE INDEX finalists_by_place ON finalists (trial_id, place, is_default);

-- The final that stood when a run found its problem already finished.
CREATE TABLE adoptions (
    trial_id INTEGER NOT NULL REFERENCES trials,
    run      INTEGER NOT NULL REFERENCES run_log,
    PRIMARY KEY (run, trial_id)
) WITHOUT ROWID;

-- The run whose view of a workload is kept.
CREATE TABLE workload_log (
    workload    TEXT PRIMARY KEY,
    run_id      TEXT NOT NULL,
    recorded_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE workload_records (
    workload   TEXT NOT NULL,
    name       TEXT NOT NULL,
    problem_id INTEGER NOT NULL REFERENCES problems,
    origin     TEXT NOT NULL,
    count      INTEGER NOT NULL,
    PRIMARY KEY (workload, problem_id, name, origin)
) WITHOUT ROWID;

-- CROSS JOIN fixes the order of the loops, so that no view's cost depends on the planner's guess.

-- Internal: the finalists of every trial. `failed` says that one has failed on the problem since,
-- and `outdated` that the device's newest run found another version of its library.
CREATE VIEW entries AS
SELECT f.trial_id, f.instance_id, f.place, f.is_default, i.provider, i.name AS instance,
       t.run, t.device_id, t.problem_id, t.finished_at,
       EXISTS (SELECT 1 FROM trials later
               CROSS JOIN measurements m ON m.trial_id = later.id AND m.instance_id = f.instance_id
               WHERE later.problem_id = t.problem_id AND later.device_id = t.device_id
                 AND later.finished_at > t.finished_at AND m.status NOT IN (0, 6)) AS failed,
       EXISTS (SELECT 1 FROM run_libraries own
               WHERE own.run = t.run AND own.provider = i.provider AND own.version <> (
                   SELECT version FROM run_libraries
                   WHERE device_id = own.device_id AND provider = own.provider
                   ORDER BY seen_at DESC, version DESC LIMIT 1)) AS outdated
FROM trials t
CROSS JOIN finalists f ON f.trial_id = t.id
CROSS JOIN instances i ON i.id = f.instance_id
WHERE f.place IS NOT NULL;

-- Internal: the entries that still count.
CREATE VIEW standings AS
SELECT * FROM entries WHERE NOT failed AND NOT outdated;

-- Internal: the standings, spelled out.
CREATE VIEW rankings AS
SELECT *, default_time_us / time_us AS speedup FROM (
    SELECT s.trial_id, s.instance_id, s.device_id, s.problem_id, s.place,
           r.run_id, d.arch, d.cu_count, d.name AS device_name, p.op, p.text AS problem,
           s.provider, s.instance, m.time_us,
           p.flops / m.time_us / 1e6 AS tflops, p.bytes / m.time_us / 1e3 AS gbps,
           m.spread, m.workspace_bytes,
           (SELECT min(dm.time_us) FROM standings ds
            CROSS JOIN measurements dm USING (trial_id, instance_id)
            WHERE ds.trial_id = s.trial_id AND ds.is_default) AS default_time_us
    FROM standings s
    CROSS JOIN measurements m ON m.trial_id = s.trial_id AND m.instance_id = s.instance_id
    CROSS JOIN run_log r ON r.id = s.run
    CROSS JOIN devices d ON d.id = s.device_id
    CROSS JOIN problems p ON p.id = s.problem_id);

-- Internal: each device's newest final of each problem.
CREATE VIEW newest_finals AS
SELECT d.id AS device_id, p.id AS problem_id, d.arch, d.cu_count, d.name AS device_name, p.op,
       p.text AS problem, p.flops, p.bytes,
       (SELECT t.id FROM trials t CROSS JOIN run_log r ON r.id = t.run
        WHERE t.problem_id = p.id AND t.device_id = d.id AND t.ranked
        ORDER BY t.finished_at DESC, r.run_id DESC LIMIT 1) AS trial_id
FROM devices d CROSS JOIN problems p;

-- Internal: their rankings.
CREATE VIEW newest_rankings AS
SELECT r.trial_id, r.instance_id, n.device_id, n.problem_id, r.place, r.run_id, n.arch, n.cu_count,
       n.device_name, n.op, n.problem, r.provider, r.instance, r.time_us, r.tflops, r.gbps,
       r.spread, r.workspace_bytes, r.default_time_us, r.speedup
FROM newest_finals n CROSS JOIN rankings r ON r.trial_id = n.trial_id;

-- The first of newest_rankings, written out so that each subquery runs once a problem.
-- A leading + keeps SQLite from putting the subquery back in place of the column.
CREATE VIEW best AS
SELECT r.run_id, n.arch, n.cu_count, n.device_name, n.op, n.problem, i.provider,
       i.name AS instance, m.time_us,
       n.flops / m.time_us / 1e6 AS tflops, n.bytes / m.time_us / 1e3 AS gbps,
       own_pick.time_us AS default_time_us, own_pick.time_us / m.time_us AS speedup,
       m.spread, m.workspace_bytes
FROM newest_finals n
CROSS JOIN trials t ON t.id = n.trial_id
CROSS JOIN measurements m ON m.trial_id = +t.id AND m.instance_id = (
    SELECT instance_id FROM standings WHERE trial_id = t.id ORDER BY place LIMIT 1)
CROSS JOIN instances i ON i.id = +m.instance_id
CROSS JOIN run_log r ON r.id = t.run
LEFT JOIN measurements own_pick ON own_pick.trial_id = t.id AND own_pick.instance_id = (
    SELECT instance_id FROM standings WHERE trial_id = t.id AND is_default ORDER BY place LIMIT 1);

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
       m.max_error, m.workspace_bytes,
       (SELECT place FROM finalists WHERE trial_id = t.id AND instance_id = i.id) AS place,
       r.tag
FROM trials t
JOIN measurements m ON m.trial_id = t.id
JOIN run_log r ON r.id = t.run
JOIN devices d ON d.id = t.device_id
JOIN problems p ON p.id = t.problem_id
JOIN instances i ON i.id = m.instance_id
JOIN statuses s ON s.id = m.status;

CREATE VIEW tunings AS
SELECT r.run_id, r.tag, d.arch, d.cu_count, d.name AS device_name, p.op, p.text AS problem,
       strftime('%Y-%m-%dT%H:%M:%fZ', t.finished_at / 1e6, 'unixepoch') AS finished_at, t.seconds,
       i.provider, i.name AS instance, m.time_us, m.spread, t.control_us, t.control_spread,
       t.card, t.clock_mhz, t.memory_clock_mhz, t.temperature_c, t.throttling, t.other_users
FROM trials t
JOIN run_log r ON r.id = t.run
JOIN devices d ON d.id = t.device_id
JOIN problems p ON p.id = t.problem_id
LEFT JOIN finalists f ON f.trial_id = t.id AND f.place = 1
LEFT JOIN instances i ON i.id = f.instance_id
LEFT JOIN measurements m ON m.trial_id = t.id AND m.instance_id = f.instance_id;

CREATE VIEW workloads AS
SELECT w.workload, nullif(w.name, '') AS name, p.op, p.text AS problem, w.count,
       nullif(w.origin, '') AS origin
FROM workload_records w
JOIN problems p ON p.id = w.problem_id;

CREATE VIEW runs AS
SELECT r.run_id, r.tag, r.started_at, r.finished_at, r.host, d.arch, d.cu_count,
       d.name AS device_name, r.backend, r.driver, r.compiler, r.libraries, r.version,
       r.cache, r.seed, r.kernel_folders,
       (SELECT min(clock_mhz) FROM trials WHERE run = r.id) AS min_clock_mhz,
       (SELECT max(clock_mhz) FROM trials WHERE run = r.id) AS max_clock_mhz,
       (SELECT max(temperature_c) FROM trials WHERE run = r.id) AS max_temperature_c,
       (SELECT sum(throttling <> '') FROM trials WHERE run = r.id) AS throttled_problems,
       (SELECT max(other_users) FROM trials WHERE run = r.id) AS other_users
FROM run_log r
JOIN devices d ON d.id = r.device_id;
