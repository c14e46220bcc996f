extends: [mistral, parts/experts]
values:
  moe_intermediate_size: intermediate_size
texts:
  moe: <block>.block_sparse_moe
layers:
  expert-gate-up: {modules: [<routed>.0.w1, <routed>.0.w3]}
  expert-down: {modules: <routed>.0.w2}
