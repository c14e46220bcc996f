-- The problems that two archs share; `speedup` is above 1 where the second is faster. Choose them
-- with .parameter set :first gfx942 and .parameter set :second gfx950, or get every pair.
WITH winners AS (SELECT * FROM best LIMIT -1) -- the limit has it computed once
SELECT a.problem, a.device_name AS first, a.cu_count AS first_cus, round(a.time_us, 2) AS first_us,
       b.device_name AS second, b.cu_count AS second_cus, round(b.time_us, 2) AS second_us,
       round(a.time_us / b.time_us, 3) AS speedup
FROM winners a JOIN winners b USING (problem, load)
WHERE a.arch = coalesce(:first, a.arch) AND b.arch = coalesce(:second, b.arch)
  AND (a.arch, a.cu_count, a.device_name) <> (b.arch, b.cu_count, b.device_name)
  AND (a.arch <> b.arch AND coalesce(:first, :second) IS NOT NULL
       OR (a.arch, a.cu_count, a.device_name) < (b.arch, b.cu_count, b.device_name))
ORDER BY first, first_cus, second, second_cus, speedup DESC, a.problem;
