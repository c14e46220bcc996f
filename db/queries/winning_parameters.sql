-- The winning tile and other parameters for each GEMM size. A vendor's winner has none.
SELECT b.device_name, b.cu_count, b.dtype, b.n, b.k, b.m, b.family,
       max(CASE p.name WHEN 'BM' THEN p.value END) AS BM,
       max(CASE p.name WHEN 'BN' THEN p.value END) AS BN,
       group_concat(p.name || '=' || p.value, ' ') AS parameters
FROM gemm_best b LEFT JOIN instance_params p USING (provider, instance)
GROUP BY b.arch, b.cu_count, b.device_name, b.problem
ORDER BY b.arch, b.cu_count, b.device_name, b.dtype, b.n, b.k, b.m, b.problem;
