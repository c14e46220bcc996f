-- How much each parameter matters: the time with its worst value over the time with its best,
-- when the other parameters are tuned for each. 1 means that it makes no difference.
SELECT device_name, cu_count, family, name AS parameter, count(DISTINCT problem) AS problems,
       round(avg(ratio), 3) AS mean_ratio, round(max(ratio), 3) AS max_ratio
FROM (SELECT *, max(fastest) / min(fastest) AS ratio
      FROM (SELECT arch, cu_count, device_name, problem, load, provider, family, name,
                   min(time_us) AS fastest
            FROM current_results JOIN instance_params USING (provider, family, instance)
            WHERE status = 'ok'
            GROUP BY arch, cu_count, device_name, problem, load, provider, family, name, value)
      GROUP BY arch, cu_count, device_name, problem, load, provider, family, name
      HAVING count(*) > 1)
GROUP BY arch, cu_count, device_name, provider, family, name
ORDER BY arch, cu_count, device_name, family, mean_ratio DESC, name;
