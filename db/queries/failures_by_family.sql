-- What went wrong in any run, by family: the part of an instance's name before the first dot.
SELECT device_name, cu_count, provider,
       substr(instance, 1, instr(instance || '.', '.') - 1) AS family, status,
       count(DISTINCT instance) AS instances, count(DISTINCT problem) AS problems,
       min(detail) AS example
FROM results
WHERE status NOT IN ('ok', 'unsupported')
GROUP BY arch, cu_count, device_name, provider, family, status
ORDER BY arch, cu_count, device_name, problems DESC, family, status;
