-- Each device's winner for each problem, and how far ahead of the vendor's default it is.
SELECT device_name, cu_count, problem, provider, instance, round(time_us, 2) AS time_us,
       round(tflops, 2) AS tflops, round(gbps, 1) AS gbps, round(speedup, 3) AS speedup
FROM best
ORDER BY arch, cu_count, device_name, problem;
