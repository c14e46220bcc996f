-- What went wrong in any run, by family.
SELECT device_name, cu_count, provider, family, status,
       count(DISTINCT instance) AS instances, count(DISTINCT problem) AS problems,
       min(detail) AS example
FROM results
WHERE status NOT IN ('ok', 'unsupported')
GROUP BY arch, cu_count, device_name, provider, family, status
ORDER BY arch, cu_count, device_name, problems DESC, family, status;
