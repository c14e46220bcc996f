-- What tuning bought each step of each model, against the vendor library's own picks.
SELECT device_name, cu_count, workload, model, variant, tp, tokens, round(time_us, 1) AS tuned_us,
       round(default_time_us, 1) AS default_us, round(default_time_us - time_us, 1) AS saved_us,
       round(default_time_us / time_us, 3) AS speedup
FROM steps
ORDER BY arch, cu_count, device_name, workload, model, variant, tp, tokens;
