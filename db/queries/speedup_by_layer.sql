-- Each named layer's time in its workload, tuned and by default, most time saved first. The
-- default's columns cover only the problems that have one.
SELECT b.device_name, b.cu_count, w.workload, w.name AS layer,
       count(DISTINCT b.problem) AS problems,
       round(sum(w.count * b.time_us), 1) AS tuned_us,
       round(sum(w.count * (b.default_time_us - b.time_us)), 1) AS saved_us,
       round(sum(w.count * b.default_time_us) /
             sum(CASE WHEN b.default_time_us IS NOT NULL THEN w.count * b.time_us END), 3) AS speedup
FROM workloads w JOIN best b USING (problem)
GROUP BY b.arch, b.cu_count, b.device_name, w.workload, w.name
ORDER BY b.arch, b.cu_count, b.device_name, saved_us DESC, w.workload, w.name;
