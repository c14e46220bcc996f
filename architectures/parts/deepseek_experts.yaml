# Experts as DeepSeek has them: after a few dense layers, and beside some that every token visits.
extends: parts/experts
keys:
  first_k_dense_replace: {default: 3, least: 0}
  n_shared_experts: {default: 1, null: 0, least: 0}
  num_experts: 256
  num_experts_per_tok: 8
values:
  in_step: layer >= first_k_dense_replace && layer % sparse_step == 0
  whole_shared_width: n_shared_experts * moe_intermediate_size
