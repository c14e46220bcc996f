-- A row for each GEMM shape, and a column of TFLOP/s for each input type. Where problems differ only
-- in other fields, such as strides or the epilogue, the fastest stands for them.
SELECT device_name, cu_count, m, n, k, batch, layout,
       round(max(CASE dtype WHEN 'f64' THEN tflops END), 2) AS f64,
       round(max(CASE dtype WHEN 'f32' THEN tflops END), 2) AS f32,
       round(max(CASE dtype WHEN 'f16' THEN tflops END), 2) AS f16,
       round(max(CASE dtype WHEN 'bf16' THEN tflops END), 2) AS bf16,
       round(max(CASE dtype WHEN 'f8' THEN tflops END), 2) AS f8,
       round(max(CASE dtype WHEN 'i8' THEN tflops END), 2) AS i8
FROM gemm_best
GROUP BY arch, cu_count, device_name, m, n, k, batch, layout
ORDER BY arch, cu_count, device_name, m, n, k, batch, layout;
