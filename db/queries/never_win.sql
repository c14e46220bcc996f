-- Verified instances that are their provider's best on no problem, and the nearest that each came
-- to it. Those that stay far behind cost tuning time for nothing.
WITH leaders AS (SELECT * FROM best_by_provider LIMIT -1) -- the limit has it computed once
SELECT r.device_name, r.cu_count, r.provider, r.instance, count(DISTINCT r.problem) AS problems,
       round(min(r.time_us / l.time_us), 3) AS closest
FROM results r JOIN leaders l USING (arch, cu_count, device_name, problem, provider, load)
WHERE r.status = 'ok'
GROUP BY r.arch, r.cu_count, r.device_name, r.provider, r.instance
HAVING NOT max(r.instance = l.instance)
ORDER BY r.arch, r.cu_count, r.device_name, closest DESC, r.instance;
