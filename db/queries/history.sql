-- A problem's winner each time that it was tuned, and its time over the last with the same load.
-- Choose it with .parameter set :problem 'gemm m=16 n=4096 k=4096', or get every problem.
SELECT device_name, cu_count, problem, finished_at, tag, instance, round(time_us, 2) AS time_us,
       round(time_us / lag(time_us) OVER (PARTITION BY arch, cu_count, device_name, problem, load
                                          ORDER BY finished_at), 3) AS change,
       round(control_us, 2) AS control_us
FROM tunings
WHERE problem = coalesce(:problem, problem)
ORDER BY arch, cu_count, device_name, problem, finished_at;
