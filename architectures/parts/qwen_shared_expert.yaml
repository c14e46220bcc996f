# One shared expert, weighted by a router of its own.
extends: parts/experts
keys:
  shared_expert_intermediate_size: {default: 512, least: 0}
values:
  whole_shared_width: shared_expert_intermediate_size
texts:
  shared: <moe>.shared_expert
layers:
  shared-router: {when: sparse && whole_shared_width}
