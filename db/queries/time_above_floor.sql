-- Where a faster kernel could still save time: each layer's time above its floor, weighted by
-- count, largest first.
SELECT b.device_name, b.cu_count, w.workload, w.name AS layer, b.problem,
       round(sum(w.count * b.time_us), 1) AS total_us,
       round(sum(w.count * (b.time_us - b.floor_us)), 1) AS above_floor_us,
       round(b.time_us / b.floor_us, 2) AS times_floor
FROM workloads w JOIN best b USING (problem)
GROUP BY b.arch, b.cu_count, b.device_name, w.workload, w.name, b.problem
ORDER BY b.arch, b.cu_count, b.device_name, w.workload, above_floor_us DESC, w.name, b.problem;
